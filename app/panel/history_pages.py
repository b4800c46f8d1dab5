"""An answer's history, as a picture of each save."""

from fastapi import Request, Response
from sqlalchemy import select

from app.access.rules import CaseResults, page_router
from app.access.scoped import in_study
from app.panel.history_api import SAVES_PER_PAGE, saves_of
from app.panel.pictures import curve_of, svg_path, window
from app.studies.protocol import protocol_of
from app.tables import Annotation, Rater, Reading
from app.web.dependencies import Db, Offset
from app.web.templating import page

router = page_router()


@router.get("/cases/{case}/seats/{seat}/history")
def history_page(
    member: CaseResults, request: Request, session: Db, seat: str, structure: str = "", offset: Offset = 0
) -> Response:
    rater, case = in_study(session, member, Rater, seat), member.case
    answered = (
        select(Annotation.structure).join(Reading).where(Reading.rater_id == rater.id, Reading.case_id == case.id)
    )
    keys, parts = set(session.scalars(answered)), protocol_of(member.study).structures_in(case)
    # A device may have answered for a whole group, under the group's key.
    members = {
        key: [part for part in parts if key in (part.key, part.group)]
        for part in parts
        for key in (part.key, part.group)
        if key in keys
    }
    chosen = structure if structure in members else next(iter(members), None)
    found = saves_of(session, member, rater, chosen or "", offset)
    curves = [curve_of(save.shapes, case.width, case.height) for save in found.items]
    return page(
        request,
        "panel/history.html",
        member=member,
        seat=rater,
        members=members,
        chosen=chosen,
        saves=list(zip(found.items, map(svg_path, curves), strict=True)),
        window=window(curves, case.width, case.height),
        paging=(offset, SAVES_PER_PAGE, found.total),
    )
