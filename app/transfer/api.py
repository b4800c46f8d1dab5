from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from app.access.blinding import record_shown
from app.access.record import put_on_record
from app.access.rules import StudyCreator, StudyResults, api_router
from app.errors import NotFound
from app.exchange.writing import FORMATS
from app.jobs.isolation import isolated
from app.studies.schemas import StudyOut
from app.tables import Study
from app.transfer import applying
from app.transfer.archive.packing import archive_zip
from app.transfer.archive.restoring import restore
from app.transfer.device_api import TAKES_A_FILE, ObjectIs
from app.transfer.exporting import export_zip
from app.transfer.preview import preview
from app.transfer.schemas import Counts, Plan, Preview
from app.transfer.waiting import find_waiting, take_in
from app.web.dependencies import Ctx, Db
from app.web.fields import Name
from app.web.uploads import Upload, download
from app.words import listed

router = api_router("Import and export")
Show = Annotated[int | None, Query(description="Also give the outlines of this picture, counted from 0")]


@router.post("/studies/{study}/imports", status_code=201, **TAKES_A_FILE)
def upload_annotations(
    member: StudyResults,
    upload: Upload,
    session: Db,
    context: Ctx,
    name: Annotated[Name, Query(description="The file's name, which may be its rater's or its case's")] = "upload",
    foreground: ObjectIs = None,
) -> Preview:
    """The body is another tool's file, or a zip of its folder. Nothing is imported until the plan is applied."""
    applying.require_not_closed(member.study)
    return preview(session, context, member, take_in(context, member.study, upload, name, foreground), Plan(), None)


@router.post("/studies/{study}/imports/{upload}/preview")
def preview_import(member: StudyResults, session: Db, context: Ctx, upload: str, body: Plan, show: Show = None) -> Preview:
    """What the plan would do, with guesses for whatever it leaves out."""
    result = preview(session, context, member, find_waiting(context, member.study, upload), body, show)
    session.commit()
    return result


@router.post("/studies/{study}/imports/{upload}/apply")
def apply_import(member: StudyResults, session: Db, context: Ctx, upload: str, body: Plan) -> Counts:
    """All of it is saved, or none."""
    waiting = find_waiting(context, member.study, upload)
    counts = applying.apply(session, context, member, waiting, body)
    session.commit()
    waiting.discard()
    return counts


@router.delete("/studies/{study}/imports/{upload}", status_code=204)
def cancel_import(member: StudyResults, context: Ctx, upload: str) -> None:
    find_waiting(context, member.study, upload).discard()


@router.get("/studies/{study}/exports/{tool}.zip", response_class=Response)
def export_annotations(member: StudyResults, session: Db, context: Ctx, tool: str) -> Response:
    """cvat, label-studio, labelme, coco, png, nifti, metaimage or annotation-web. README.txt says what was lost."""
    if tool not in FORMATS:
        raise NotFound(f"There is no such format. Choose from: {listed(FORMATS)}.")
    response = _streamed(isolated(export_zip, context.settings, member.study.id, tool), f"{member.study.name}-{tool}")
    record_shown(session, member, "export")
    session.commit()
    return response


@router.get("/studies/{study}/archive.zip", response_class=Response)
def export_archive(member: StudyResults, session: Db, context: Ctx) -> Response:
    """The whole study with its frames and clips, and without accounts, tokens or people's names."""
    response = _streamed(isolated(archive_zip, context.settings, member.study.id), f"{member.study.name}-archive")
    record_shown(session, member, "archive")
    put_on_record(session, member, "Downloaded the study's archive")
    session.commit()
    return response


@router.post("/archives", status_code=201, **TAKES_A_FILE)
def import_archive(user: StudyCreator, upload: Upload, session: Db, context: Ctx) -> StudyOut:
    """The body is a study's archive. It becomes a new study, which the caller coordinates."""
    return StudyOut.model_validate(session.get_one(Study, restore(context, user, upload)))


def _streamed(chunks: Iterator[bytes], name: str) -> Response:
    """The first chunk is made now: once the answer has begun, a refusal could no longer be sent."""
    disposition = download(b"", f"{name}.zip", "application/zip").headers["Content-Disposition"]
    return StreamingResponse(chain([next(chunks)], chunks), headers={"Content-Disposition": disposition}, media_type="application/zip")
