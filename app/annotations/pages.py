"""The canvas, and a coordinator's view of one seat's cases."""

from typing import Annotated

from fastapi import Form, Request, Response
from sqlalchemy import select

from app.access.blinding import cases_before_results, record_shown
from app.access.rules import CaseCoordinator, Person, Public, StudyCoordinator, StudyRater, page_router
from app.access.scoped import in_study
from app.annotations import readings
from app.studies.protocol import protocol_of
from app.tables import Annotation, Case, Rater, Reading, Revision
from app.tables.scans import IS_SCORED
from app.web.dependencies import Db
from app.web.fields import Name
from app.web.templating import go_to, page

router = page_router()


@router.get("/studies/{study}/read")
def canvas(member: StudyRater, _: Person, request: Request) -> Response:
    if member.study.state == "draft":
        return page(request, "annotations/not_open.html", study=member.study)
    return page(request, "annotations/canvas.html", member=member, instructions=protocol_of(member.study).instructions)


@router.get("/pen-check")
def pen_check(_: Public, request: Request) -> Response:
    return page(request, "annotations/pen_check.html")


@router.get("/studies/{study}/seats/{seat}")
def seat_cases(member: StudyCoordinator, request: Request, session: Db, seat: str) -> Response:
    rater = in_study(session, member, Rater, seat)
    theirs = (Reading.case_id == Case.id) & (Reading.rater_id == rater.id) & (Reading.round == 1)
    cases = select(Case, Reading).outerjoin(Reading, theirs).where(Case.study_id == member.study.id, IS_SCORED)
    used = select(Reading.case_id, Revision.source).join(Annotation, Annotation.reading_id == Reading.id).join(Revision)
    sources: dict[str, list[str]] = {}
    for case_id, source in session.execute(used.where(Reading.rater_id == rater.id).distinct()):
        sources.setdefault(case_id, []).append(source)
    rows, is_blind = session.execute(cases.order_by(Case.position)).all(), cases_before_results(session, member) > 0
    if not is_blind and rater is not member.seat:
        record_shown(session, member, "comments", [case.key for case, reading in rows if reading and reading.comment])
        session.commit()
    return page(
        request,
        "annotations/seat.html",
        member=member,
        seat=rater,
        rows=rows,
        sources=sources,
        regions=protocol_of(member.study).region_names,
        is_blind=is_blind,
    )


@router.post("/cases/{case}/seats/{seat}/reopen")
def reopen(member: CaseCoordinator, session: Db, seat: str, reason: Annotated[Name, Form()]) -> Response:
    readings.reopen(session, member, in_study(session, member, Rater, seat), reason)
    session.commit()
    return go_to(f"/studies/{member.study.id}/seats/{seat}")
