"""The record of who has seen a model's or a device's outline, which may be on a frame that nobody has drawn yet."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.access.membership import Member
from app.db import now, upsert
from app.tables import Exposure


def record_frames_shown(session: Session, member: Member, what: str, frame_hashes: Iterable[str]) -> None:
    """Commit before showing them."""
    if member.user is None:
        return
    wanted, user = set(frame_hashes), member.user.id
    seen = session.scalars(select(Exposure.frame_hash).where(Exposure.user_id == user, Exposure.frame_hash.in_(wanted)))
    if rows := [{"user_id": user, "frame_hash": each, "shown": what, "at": now()} for each in wanted - set(seen)]:
        session.execute(upsert(session, Exposure).on_conflict_do_nothing(), rows)
