"""One-time links. Opening one changes nothing, so a mail scanner cannot use it up; accepting it does."""

from datetime import timedelta
from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.access.credentials import hashed, new_secret
from app.db import now
from app.errors import Conflict, NotFound
from app.tables import Coordinator, Event, Link, Rater, User
from app.tables.studies import DRAWING_KINDS

Purpose = Literal["admin", "creator", "coordinator", "seat", "password", "demo"]
_GONE = "This link has been used, replaced or has expired. Sign in if you have joined, or ask for a new one."


def make_link(
    session: Session,
    purpose: Purpose,
    *,
    days: float | None,
    user_id: str | None = None,
    study_id: str | None = None,
    rater_id: str | None = None,
) -> str:
    """Return the link's path. It replaces an earlier one for the same admin, seat or password."""
    if purpose in ("admin", "seat", "password"):
        same = (Link.purpose == purpose, Link.user_id == user_id, Link.rater_id == rater_id)
        session.execute(delete(Link).where(*same))
    secret = new_secret()
    session.add(
        Link(
            purpose=purpose,
            secret_hash=hashed(secret),
            user_id=user_id,
            study_id=study_id,
            rater_id=rater_id,
            expires_at=now() + timedelta(days=days) if days else None,
        )
    )
    return f"/join/{secret}"


def find_link(session: Session, secret: str) -> Link:
    link = session.scalar(select(Link).where(Link.secret_hash == hashed(secret)))
    if link is None or (link.expires_at and link.expires_at < now()):
        raise NotFound(_GONE)
    return link


def accept_link(session: Session, link: Link, user: User) -> None:
    """Give the user what the link stands for, and use it up."""
    if not session.scalar(delete(Link).where(Link.id == link.id).returning(Link.id)):
        raise NotFound(_GONE)
    if link.purpose == "admin":
        user.is_admin = True
    elif link.purpose == "creator":
        user.creates_studies = True
    elif link.purpose == "coordinator":
        session.merge(Coordinator(study_id=link.study_id, user_id=user.id))
        session.add(Event(study_id=link.study_id, user_id=user.id, action="Joined as a coordinator", detail=""))
    elif link.purpose == "seat":
        give_seat(session, session.get_one(Rater, link.rater_id), user)


def give_seat(session: Session, seat: Rater, user: User) -> None:
    rivals = DRAWING_KINDS if seat.kind in DRAWING_KINDS else [seat.kind]
    held = select(Rater.code).where(Rater.study_id == seat.study_id, Rater.user_id == user.id, Rater.kind.in_(rivals))
    if code := session.scalar(held):
        raise Conflict(f"{user.name} already holds seat {code} in this study, and nobody can answer twice.")
    seat.user_id = user.id
    session.add(Event(study_id=seat.study_id, user_id=user.id, action="Took a seat", detail=seat.code))
