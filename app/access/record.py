"""The record of what was done to a study, and by whom."""

from sqlalchemy.orm import Session

from app.access.membership import Member
from app.tables import Event


def put_on_record(session: Session, member: Member, action: str, detail: str = "") -> None:
    user_id = member.user.id if member.user else None
    session.add(Event(study_id=member.study.id, user_id=user_id, action=action, detail=detail))
