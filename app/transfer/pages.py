from importlib.util import find_spec

from fastapi import Request, Response
from sqlalchemy import select

from app.access.rules import StudyCreator, StudyResults, page_router
from app.exchange.writing import FORMATS
from app.tables import Case
from app.tables.scans import IS_SCORED
from app.transfer.imported import imported_seats
from app.web.dependencies import Db
from app.web.templating import page

router = page_router()
KEYS_SUGGESTED = 1000


@router.get("/studies/{study}/transfer")
def import_and_export(member: StudyResults, request: Request, session: Db) -> Response:
    return page(
        request,
        "transfer/transfer.html",
        member=member,
        cases=session.scalars(
            select(Case.key).where(Case.study_id == member.study.id, IS_SCORED).order_by(Case.key).limit(KEYS_SUGGESTED)
        ).all(),
        imported=imported_seats(session, member.study),
        formats=FORMATS,
        has_itk=bool(find_spec("SimpleITK")),
    )


@router.get("/new-study/archive")
def from_archive(_: StudyCreator, request: Request) -> Response:
    return page(request, "transfer/restore.html")
