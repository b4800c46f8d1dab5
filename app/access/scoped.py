"""Looking up a row by an id from a request, only ever within the caller's study."""

from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.access.membership import Member
from app.errors import NotFound
from app.tables import FrozenReport, Model, Rater, Scan, Subject

Row = TypeVar("Row", FrozenReport, Model, Rater, Scan, Subject)


def in_study(session: Session, member: Member, table: type[Row], row_id: str) -> Row:
    row = session.scalar(select(table).where(table.id == row_id, table.study_id == member.study.id))
    if row is None:
        raise NotFound("This study has nothing with that id. It may have been removed.")
    return row
