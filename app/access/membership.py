"""What a caller is to a study. A study that they have no part in is not found."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, exists, false, literal, or_, select, true
from sqlalchemy.orm import Session, aliased

from app.access.credentials import Caller
from app.errors import Forbidden, NotFound
from app.tables import Case, Coordinator, Rater, Study, User
from app.tables.studies import DRAWING_KINDS

_ANY_SEAT = aliased(Rater)


@dataclass(frozen=True)
class Member:
    study: Study
    seat: Rater | None  # The seat in which they draw, if any.
    coordinates: bool
    user: User | None  # None for a device.

    @property
    def own_seat(self) -> Rater:
        if self.seat is None:
            raise Forbidden("You hold no seat in this study, and nobody can draw in another's.")
        return self.seat


@dataclass(frozen=True)
class CaseMember(Member):
    case: Case


@dataclass(frozen=True)
class AssessorMember(Member):
    assessor: Rater


def memberships(caller: Caller, *, deleted: bool = False) -> Select[Study, Rater, bool]:
    """Every study that the caller has a part in. An admin coordinates them all; a seat that was left gives none."""
    coordinates: ColumnElement[bool]
    has_a_seat: ColumnElement[bool]
    if caller.user is None:
        holds, coordinates, has_a_seat = Rater.id == caller.device_id, false(), false()
    else:
        holds = (Rater.user_id == caller.user.id) & Rater.kind.in_(DRAWING_KINDS) & Rater.departure.is_(None)
        has_a_seat = exists().where(
            _ANY_SEAT.study_id == Study.id, _ANY_SEAT.user_id == caller.user.id, _ANY_SEAT.departure.is_(None)
        )
        is_coordinator = exists().where(Coordinator.study_id == Study.id, Coordinator.user_id == caller.user.id)
        coordinates = literal(True) if caller.user.is_admin else is_coordinator
    return (
        select(Study, Rater, coordinates.label("coordinates"))
        .select_from(Study)
        .outerjoin(Rater, (Rater.study_id == Study.id) & holds)
        .where(or_(Rater.id.is_not(None), coordinates, has_a_seat))
        .where(Study.deleted_at.is_not(None) if deleted else Study.deleted_at.is_(None))
        .where(Study.id == caller.only_study if caller.only_study else true())
    )


def seat_of_kind(session: Session, member: Member, kind: str) -> Rater | None:
    """For the seats in which nobody draws, which one person may hold beside a drawing seat."""
    if member.user is None:
        return None
    held = select(Rater).filter_by(study_id=member.study.id, user_id=member.user.id, kind=kind)
    return session.scalar(held.where(Rater.departure.is_(None)))


def all_memberships(session: Session, caller: Caller) -> list[Member]:
    rows = session.execute(memberships(caller).order_by(Study.created_at.desc()))
    return [Member(study, seat, bool(coordinates), caller.user) for study, seat, coordinates in rows]


def member_of_study(session: Session, caller: Caller, study_id: str) -> Member:
    row = session.execute(memberships(caller).where(Study.id == study_id)).first()
    if row is None:
        raise NotFound("There is no such study, or you have no part in it.")
    return Member(row[0], row[1], bool(row[2]), caller.user)


def member_of_case(session: Session, caller: Caller, case_id: str) -> CaseMember:
    query = memberships(caller).add_columns(Case).join(Case, Case.study_id == Study.id).where(Case.id == case_id)
    row = session.execute(query).first()
    # Until a study opens its frames can still change, so raters cannot have them.
    if row is None or ((row[0].state == "draft" or row[3].excluded) and not row[2]):
        raise NotFound("There is no such case, or you have no part in its study.")
    return CaseMember(row[0], row[1], bool(row[2]), caller.user, row[3])
