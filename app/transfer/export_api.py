from collections.abc import Iterator
from itertools import chain

from fastapi import Response
from fastapi.responses import StreamingResponse

from app.access.blinding import record_shown
from app.access.record import put_on_record
from app.access.rules import StudyCreator, StudyResults, api_router
from app.errors import NotFound
from app.exchange.writing import FORMATS
from app.jobs.isolation import isolated
from app.measurements.wrists import require_none_hidden
from app.studies.schemas import StudyOut
from app.transfer.archive.packing import archive_zip
from app.transfer.archive.restoring import restore
from app.transfer.exporting import export_zip
from app.web.dependencies import Ctx, Db
from app.web.uploads import UPLOAD_DOCS, UPLOAD_ROUTE_LIMIT, Upload, download
from app.words import listed

router = api_router("Exports and archives")


@router.get("/studies/{study}/exports/{tool}.zip", response_class=Response)
def export_annotations(member: StudyResults, session: Db, context: Ctx, tool: str) -> Response:
    """cvat, label-studio, labelme, coco, png, nifti, metaimage or annotation-web. README.txt says what was lost."""
    if tool not in FORMATS:
        raise NotFound(f"There is no such format. Choose from: {listed(FORMATS)}.")
    response = _streamed(isolated(export_zip, context.settings, member.study.id, tool), f"{member.study.name}-{tool}")
    record_shown(session, member, "export")
    put_on_record(session, member, "Exported the annotations", tool)
    session.commit()
    return response


@router.get("/studies/{study}/archive.zip", response_class=Response)
def export_archive(member: StudyResults, session: Db, context: Ctx) -> Response:
    """The whole study with its frames and clips, and without accounts, tokens or people's names."""
    require_none_hidden(session, member)
    response = _streamed(isolated(archive_zip, context.settings, member.study.id), f"{member.study.name}-archive")
    record_shown(session, member, "archive")
    put_on_record(session, member, "Downloaded the study's archive")
    session.commit()
    return response


@router.post("/archives", status_code=201, max_body_size=UPLOAD_ROUTE_LIMIT, openapi_extra=UPLOAD_DOCS)
def import_archive(user: StudyCreator, upload: Upload, session: Db, context: Ctx) -> StudyOut:
    """The body is a study's archive. It becomes a new study, which the caller coordinates."""
    study = restore(session, context, user, upload)
    session.commit()
    return StudyOut.model_validate(study)


def _streamed(chunks: Iterator[bytes], name: str) -> Response:
    """The first chunk is made now: once the answer has begun, a refusal could no longer be sent."""
    disposition = download(b"", f"{name}.zip", "application/zip").headers["Content-Disposition"]
    body = chain([next(chunks)], chunks)
    return StreamingResponse(body, headers={"Content-Disposition": disposition}, media_type="application/zip")
