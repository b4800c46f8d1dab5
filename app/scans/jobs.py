"""The ingest job."""

from collections.abc import Iterator
from pathlib import Path

from app.context import Context
from app.errors import Problem
from app.imaging.ingest import Ingested, ingest
from app.jobs.isolation import isolated
from app.scans.service import CLIP, UPLOAD, case_of_last_frame
from app.tables import Scan


def ingest_scan(context: Context, scan_id: str) -> Iterator[float]:
    with context.session() as session:
        scan = session.get(Scan, scan_id)
    if scan is None:
        return
    try:
        if scan.frames is None:  # Otherwise an earlier attempt got as far as its commit.
            yield from _read(context, scan)
    except Problem:
        context.storage.delete_folder(scan.file())
        raise
    context.storage.delete(scan.file(UPLOAD))


def _read(context: Context, scan: Scan) -> Iterator[float]:
    storage = context.storage
    with storage.scratch_folder() as folder:
        clip = Path(folder, CLIP)
        for result in isolated(ingest, storage.path(scan.file(UPLOAD)), clip):
            if not isinstance(result, Ingested):
                yield result
                continue
            if result.times:
                storage.move_in(scan.file(CLIP), clip)
            with context.session() as session:
                if (current := session.get(Scan, scan.id)) is None:
                    raise Problem("The scan was deleted while it was being read.")
                session.add(case_of_last_frame(storage, current, result.last_frame, result.times))
                session.commit()
