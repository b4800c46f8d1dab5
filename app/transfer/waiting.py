"""An upload between its reading and its applying. Its names may be patients', so it waits in the quarantine."""

import pickle
import re
import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from app.context import Context
from app.db import new_id
from app.errors import NotFound, Problem
from app.exchange.markup import Markup, plain_name
from app.exchange.mask_objects import Foreground
from app.exchange.reading import reading
from app.imaging.bundles import is_zip, unpack
from app.imaging.files import Named
from app.jobs.isolation import isolated
from app.scans.uploads import READING_MEMORY_MB
from app.storage import move_durably
from app.studies.protocol import protocol_of
from app.tables import Study

MARKUP = "markup.pickle"  # Only ever written by this server.
MAX_INNER_ZIPS = 250
MAX_UNPACKED_GB = 20


@dataclass(frozen=True)
class Waiting:
    id: str
    folder: Path

    def markup(self) -> Markup:
        return pickle.loads((self.folder / MARKUP).read_bytes())

    @property
    def since(self) -> datetime:
        return datetime.fromtimestamp((self.folder / MARKUP).stat().st_mtime, UTC)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def take_in(context: Context, study: Study, upload: Path, name: str, foreground: Foreground | None) -> Waiting:
    """Only what was read is kept. The files, which may include scans, are gone when this returns."""
    parts = protocol_of(study).in_use
    names = {plain_name(name) for part in parts for name in (part.key, part.name, part.class_, part.group) if name}
    waiting = _at(context, study, new_id())
    with context.storage.scratch_folder() as folder:
        for _ in isolated(
            _read,
            upload,
            name,
            Path(folder),
            names | {f"{name}s" for name in names},
            foreground,
            memory_mb=READING_MEMORY_MB,
        ):
            pass
        move_durably(Path(folder, MARKUP), waiting.folder / MARKUP)
    return waiting


def find_waiting(context: Context, study: Study, upload_id: str) -> Waiting:
    if (
        re.fullmatch(r"[0-9a-f]{16}", upload_id)
        and ((found := _at(context, study, upload_id)).folder / MARKUP).exists()
    ):
        return found
    raise NotFound("This upload is no longer waiting: it was imported, cancelled, or left for a day.")


def _at(context: Context, study: Study, upload_id: str) -> Waiting:
    return Waiting(upload_id, context.storage.quarantine(study.id, f"import-{upload_id}"))


def _read(
    upload: Path, name: str, folder: Path, structures: Collection[str], foreground: Foreground | None
) -> Iterator[None]:
    files = _unpacked(Named(name=name, path=upload), folder) if is_zip(upload) else [Named(name=name, path=upload)]
    for markup in reading(files, structures, foreground):
        if markup:
            (folder / MARKUP).write_bytes(pickle.dumps(markup))
        yield None


def _unpacked(upload: Named, folder: Path) -> list[Named]:
    """CVAT gives each rater's work as a zip, so one level of zips within the zip is opened too."""
    files, inner, size = [], 0, 0
    for file in _within(upload, folder / "0"):
        if not (file.name.lower().endswith(".zip") and is_zip(file.path)):
            files.append(file)
            continue
        inner += 1
        found = _within(file, folder / str(inner))
        files, size = files + found, size + sum(each.path.stat().st_size for each in found)
        if inner > MAX_INNER_ZIPS or size > MAX_UNPACKED_GB * 10**9:
            raise Problem(f"{upload.name}: a zip holds at most {MAX_INNER_ZIPS} zips, of {MAX_UNPACKED_GB} GB in all.")
    return files


def _within(bundle: Named, folder: Path) -> list[Named]:
    """A zip's name stands for a folder's, since it may be the rater's."""
    try:
        files = unpack(bundle.path, folder)
    except Problem as problem:
        raise Problem(f"{bundle.name}: {problem.detail}") from None
    around = PurePosixPath(bundle.name.removesuffix(PurePosixPath(bundle.name).suffix))
    return [replace(file, name=str(around / file.name)) for file in files]
