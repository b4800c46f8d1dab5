"""Cases and answers as a caller may see them."""

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from app.access.membership import CaseMember, Member
from app.annotations.schemas import SHAPES, AnswerOut, CaseOut, CommentOut, ReadingOut, StructureOut
from app.studies.protocol import Protocol, ProtocolStructure, protocol_of
from app.tables import Annotation, Case, Rater, Reading, Revision
from app.tables.annotations import IS_CURRENT


def structures_for(protocol: Protocol, seat: Rater | None, case: Case) -> list[ProtocolStructure]:
    declared = seat.structures if seat else None
    return [part for part in protocol.structures_in(case) if declared is None or part.key in declared]


def cases_in_order(
    session: Session, member: Member, *, practice: bool = False, offset: int = 0, limit: int | None = None
) -> list[CaseOut]:
    """With `practice`, the practice cases come too, and first."""
    if member.study.state == "draft" and not member.coordinates:
        return []
    mine = (Reading.case_id == Case.id) & (Reading.rater_id == (member.seat.id if member.seat else ""))
    query = (
        select(Case, Reading.submitted_at)
        .outerjoin(Reading, mine & (Reading.round == 1))
        .where(Case.study_id == member.study.id, Case.practice.in_({False, practice}), ~Case.excluded)
        .order_by(Case.practice.desc(), Case.position, Case.key)
    )
    protocol = protocol_of(member.study)
    rows = session.execute(query.offset(offset).limit(limit))
    return [_case_out(protocol, member.seat, case, submitted_at is not None) for case, submitted_at in rows]


def _case_out(protocol: Protocol, seat: Rater | None, case: Case, submitted: bool) -> CaseOut:
    return CaseOut(
        id=case.id,
        key=case.key,
        width=case.width,
        height=case.height,
        region=case.scan.region,
        region_name=protocol.region_names.get(case.scan.region or ""),
        spacing_mm=case.scan.spacing_mm,
        frame=case.frame,
        frames=case.scan.frames or 1,
        practice=case.practice,
        submitted=submitted,
        structures=[StructureOut.model_validate(part) for part in structures_for(protocol, seat, case)],
    )


def answer_out(seat: Rater, reading: Reading, structure: str, revision: Revision) -> AnswerOut:
    return AnswerOut(
        rater=seat.code,
        structure=structure,
        state=revision.state,
        shapes=SHAPES.validate_json(revision.shapes),
        revision=revision.number,
        save_id=revision.save_id,
        source=revision.source,
        submitted=reading.submitted_at is not None or seat.kind == "device",
    )


def comment_out(reading: Reading) -> CommentOut:
    return CommentOut(text=reading.comment, revision=reading.comment_revision, save_id=reading.comment_save_id)


def answers_in(session: Session, case: Case, visible: ColumnElement[bool]) -> list[AnswerOut]:
    query = (
        select(Rater, Reading, Annotation.structure, Revision)
        .join(Reading, Reading.rater_id == Rater.id)
        .join(Annotation)
        .join(Revision, IS_CURRENT)
        .where(Reading.case_id == case.id, Reading.round == 1, visible)
        .order_by(Rater.code, Annotation.id)
    )
    return [answer_out(*row) for row in session.execute(query)]


def own_reading(session: Session, member: CaseMember, seat: Rater) -> ReadingOut:
    case, mine = member.case, Reading.rater_id == seat.id
    reading = session.scalar(select(Reading).where(mine, Reading.case_id == case.id, Reading.round == 1))
    submitted = bool(reading and reading.submitted_at)
    return ReadingOut(
        **dict(_case_out(protocol_of(member.study), seat, case, submitted)),
        times=case.scan.times,
        left_label=case.scan.left_label,
        right_label=case.scan.right_label,
        locked=submitted or member.study.state != "open",
        comment=comment_out(reading) if reading else CommentOut(),
        answers=answers_in(session, case, mine),
    )
