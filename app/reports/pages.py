"""The report in the browser, and the way from any of its numbers to the outlines behind it."""

from typing import Annotated

from fastapi import Query, Request, Response
from sqlalchemy import select

from app.access.blinding import record_shown
from app.access.rules import CaseResults, StudyResults, page_router
from app.agreement.behind import Behind
from app.agreement.pairs import higher_is_better
from app.agreement.study import targets_of
from app.errors import NotFound
from app.reports import tasks
from app.reports.api import frozen_reports
from app.reports.formats import FORMATS
from app.reports.scorer import Scoring
from app.studies.progress import case_count
from app.studies.protocol import protocol_of
from app.tables import Case
from app.tables.scans import IS_SCORED
from app.web.dependencies import Db, Offset
from app.web.templating import page

router = page_router()
CASES_PER_PAGE = 60


@router.get("/studies/{study}/report")
def report(member: StudyResults, request: Request, scorer: Scoring) -> Response:
    document = scorer.ask(member.study.id, tasks.document)
    return page(request, "reports/report.html", member=member, document=document, formats=FORMATS)


@router.get("/studies/{study}/report/frozen")
def frozen(member: StudyResults, request: Request, session: Db) -> Response:
    return page(
        request, "reports/frozen.html", member=member, reports=frozen_reports(member, session).items, formats=FORMATS
    )


@router.get("/studies/{study}/report/behind")
def behind(
    member: StudyResults, request: Request, session: Db, scorer: Scoring, cell: Annotated[Behind, Query()]
) -> Response:
    title, rows, names = scorer.ask(member.study.id, tasks.behind, cell)
    record_shown(session, member, "scores", {row.case for row in rows})
    session.commit()
    return page(
        request,
        "reports/behind.html",
        member=member,
        title=title,
        cell=cell,
        higher_is_better=higher_is_better(cell.metric),
        rows=rows,
        names=names,
        ids=dict(session.execute(select(Case.key, Case.id).where(Case.study_id == member.study.id)).all()),
    )


@router.get("/studies/{study}/cases")
def cases(member: StudyResults, request: Request, session: Db, offset: Offset = 0) -> Response:
    found = select(Case).where(Case.study_id == member.study.id, IS_SCORED).order_by(Case.key)
    return page(
        request,
        "reports/cases.html",
        member=member,
        cases=session.scalars(found.offset(offset).limit(CASES_PER_PAGE)).all(),
        paging=(offset, CASES_PER_PAGE, case_count(session, member.study)),
        regions=protocol_of(member.study).region_names,
    )


@router.get("/cases/{case}")
def viewer(member: CaseResults, request: Request, session: Db, structure: str = "") -> Response:
    case = member.case
    targets = targets_of(protocol_of(member.study).structures_in(case))
    if case.practice or case.excluded or not targets:
        raise NotFound("This case is not scored.")
    others = select(Case.id).where(Case.study_id == case.study_id, IS_SCORED)
    return page(
        request,
        "reports/viewer.html",
        member=member,
        case=case,
        targets=targets,
        chosen=next((target for target in targets if structure in target.keys), targets[0]),
        previous=session.scalar(others.where(Case.key < case.key).order_by(Case.key.desc()).limit(1)),
        following=session.scalar(others.where(Case.key > case.key).order_by(Case.key).limit(1)),
    )


@router.post("/studies/{study}/report/prepare", status_code=204)
def prepare(member: StudyResults, scorer: Scoring) -> None:
    """The overview calls this, so that the report is ready by the time that it is clicked."""
    scorer.warm(member.study.id)
