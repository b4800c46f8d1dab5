"""How far each seat has got. Counts only, so it gives nothing away to a coordinator who is still blind."""

from dataclasses import dataclass

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from app.access.blinding import frames_shown
from app.jobs.queue import latest_jobs
from app.tables import Annotation, Case, Job, Rater, Reading, Study
from app.tables.scans import IS_SCORED
from app.tables.studies import DRAWING_KINDS


@dataclass(frozen=True)
class SeatProgress:
    seat: Rater
    done: int  # Cases that a person has submitted, or in which a device has an answer.
    begun: int
    active_minutes: float
    frames_shown: int
    job: Job | None


def case_count(session: Session, study: Study) -> int:
    return session.execute(select(func.count()).where(Case.study_id == study.id, IS_SCORED)).scalar_one()


def seat_progress(session: Session, study: Study) -> list[SeatProgress]:
    drawing = select(Rater).where(Rater.study_id == study.id, Rater.kind.in_(DRAWING_KINDS))
    seats = session.scalars(drawing.order_by(Rater.created_at)).all()
    answered = exists().where(Annotation.reading_id == Reading.id)
    query = (
        select(
            Reading.rater_id,
            func.count(Reading.submitted_at),
            func.count().filter(answered),
            func.sum(Reading.active_seconds),
        )
        .join(Case)
        .where(Case.study_id == study.id, IS_SCORED, Reading.round == 1)
        .group_by(Reading.rater_id)
    )
    counts = {rater_id: (submitted, begun, seconds) for rater_id, submitted, begun, seconds in session.execute(query)}
    shown, jobs = frames_shown(session, study.id), latest_jobs(session, (seat.id for seat in seats))
    rows = []
    for seat in seats:
        submitted, begun, seconds = counts.get(seat.id, (0, 0, 0))
        done = begun if seat.kind == "device" else submitted
        rows.append(SeatProgress(seat, done, begun, seconds / 60, shown.get(seat.user_id or "", 0), jobs.get(seat.id)))
    return rows
