"""A study's scans and subjects. Their forms save through the REST routes."""

from fastapi import Request, Response
from sqlalchemy import func, select

from app.access.blinding import cases_before_results
from app.access.rules import StudyCoordinator, StudyResults, page_router
from app.access.scoped import in_study
from app.errors import NotFound
from app.scans.service import describe_scans
from app.studies.protocol import protocol_of
from app.tables import Scan, Subject
from app.web.dependencies import Db
from app.web.templating import page

router = page_router()


@router.get("/studies/{study}/scans")
def scans(member: StudyCoordinator, request: Request, session: Db) -> Response:
    return page(
        request,
        "scans/list.html",
        member=member,
        scans=describe_scans(session, member),
        regions=protocol_of(member.study).region_names,
        is_blind=cases_before_results(session, member) > 0,
    )


@router.get("/studies/{study}/scans/{scan}")
def scan_details(member: StudyCoordinator, request: Request, session: Db, scan: str) -> Response:
    found = describe_scans(session, member, in_study(session, member, Scan, scan))
    if not found or found[0].case is None:
        raise NotFound("This scan has not been read.")
    return page(
        request, "scans/details.html", member=member, scan=found[0], regions=protocol_of(member.study).region_names
    )


# A subject's group may be the diagnosis, so this follows the rule for results.
@router.get("/studies/{study}/subjects")
def subjects(member: StudyResults, request: Request, session: Db) -> Response:
    query = select(Subject, func.count()).join(Scan).where(Subject.study_id == member.study.id).group_by(Subject.id)
    return page(request, "scans/subjects.html", member=member, rows=session.execute(query.order_by(Subject.code)).all())
