from typing import Annotated

from fastapi import Path, Query, Response
from fastapi.responses import FileResponse

from app.access.rules import OnCase, StudyCoordinator, api_router
from app.access.scoped import in_study
from app.errors import NotFound
from app.scans import service
from app.scans.schemas import ScanChange, ScanOut, Scans, SubjectChange
from app.scans.stepping import frame_jpeg
from app.tables import Scan, Subject
from app.web.dependencies import Ctx, Db
from app.web.fields import Name, OptionalName
from app.web.uploads import UPLOAD_DOCS, UPLOAD_ROUTE_LIMIT, Upload

router = api_router("Scans")
_NO_CLIP = "This case is a still, so it has no clip."


@router.post("/studies/{study}/scans", status_code=202, max_body_size=UPLOAD_ROUTE_LIMIT, openapi_extra=UPLOAD_DOCS)
def upload_scan(
    member: StudyCoordinator,
    upload: Upload,
    session: Db,
    context: Ctx,
    name: Annotated[Name, Query(description="The file's name, which only coordinators see")] = "Upload",
    region: Annotated[OptionalName, Query()] = None,
) -> ScanOut:
    """The body is the clip or still itself. It is read in the background; its last frame becomes a case."""
    scan = service.add_scan(session, context.storage, member.study, upload=upload, file_name=name, region=region)
    session.commit()
    return service.describe_scans(session, member, scan)[0]


@router.get("/studies/{study}/scans")
def list_scans(member: StudyCoordinator, session: Db) -> Scans:
    return Scans(items=service.describe_scans(session, member))


@router.patch("/studies/{study}/scans/{scan}")
def change_scan(member: StudyCoordinator, session: Db, context: Ctx, scan: str, body: ScanChange) -> ScanOut:
    found = in_study(session, member, Scan, scan)
    if found.built_in:
        raise NotFound("The built-in practice case cannot be edited.")
    service.change_scan(session, context.storage, member, found, body)
    session.commit()
    return service.describe_scans(session, member, found)[0]


@router.delete("/studies/{study}/scans/{scan}", status_code=204)
def delete_scan(member: StudyCoordinator, session: Db, context: Ctx, scan: str) -> None:
    found = in_study(session, member, Scan, scan)
    service.delete_scan(session, member.study, found)
    session.commit()
    context.storage.delete_folder(found.file())


@router.patch("/studies/{study}/subjects/{subject}", status_code=204)
def change_subject(member: StudyCoordinator, session: Db, subject: str, body: SubjectChange) -> None:
    service.change_subject(session, member, in_study(session, member, Subject, subject), body)
    session.commit()


@router.get("/cases/{case}/frame.png", response_class=FileResponse)
def still(member: OnCase, context: Ctx) -> Response:
    """The frame to annotate, lossless."""
    return FileResponse(context.storage.path(member.case.still_file), media_type="image/png")


@router.get("/cases/{case}/thumbnail.jpg", response_class=FileResponse)
def thumbnail(member: OnCase, context: Ctx) -> Response:
    return FileResponse(context.storage.path(member.case.thumbnail_file), media_type="image/jpeg")


@router.get("/cases/{case}/clip.mp4", response_class=FileResponse)
def clip(member: OnCase, context: Ctx) -> Response:
    """H.264, with range requests. If the frame's width or height is odd, the video has one more line there."""
    if not member.case.scan.is_clip:
        raise NotFound(_NO_CLIP)
    return FileResponse(context.storage.path(member.case.scan.file(service.CLIP)), media_type="video/mp4")


@router.get("/cases/{case}/frames/{index}.jpg", response_class=Response)
def clip_frame(member: OnCase, context: Ctx, index: Annotated[int, Path(ge=0)]) -> Response:
    """Any frame of the clip, counted from 0, for looking at."""
    case, times = member.case, member.case.scan.times
    if not times or index >= len(times):
        raise NotFound(f"The clip's last frame is {len(times) - 1}." if times else _NO_CLIP)
    path = context.storage.path(case.scan.file(service.CLIP))
    return Response(frame_jpeg(path, times, (case.width, case.height), index), media_type="image/jpeg")
