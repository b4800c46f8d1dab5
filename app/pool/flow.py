"""The flow table: what became of every scan. Each is counted once, under the first reason that applies."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.agreement.breakdowns import same_label
from app.agreement.study import FlowStep
from app.pool.sampling import Sample, times_drawn
from app.studies.protocol import protocol_of
from app.tables import Case, Review, Scan, Study, Subject
from app.words import counted

_NOT_TAKEN = {"failed": "Could not be read", "duplicate": "Duplicate of another scan"}


def flow_of(session: Session, study: Study) -> list[FlowStep]:
    cases: dict[str, list[tuple[bool, bool, bool]]] = defaultdict(list)
    flags = select(Case.scan_id, Case.practice, Case.passed_over, Case.excluded).where(Case.study_id == study.id)
    for scan_id, practice, passed_over, excluded in session.execute(flags):
        cases[scan_id].append((practice, passed_over, excluded))
    objections, not_drawn = _objections(session, study), _not_drawn(session, study)
    scans = session.execute(
        select(Scan.id, Scan.stage, Scan.exclusion, Scan.excluded_late, Subject.exclusion, Subject.excluded_late)
        .outerjoin(Subject, Subject.id == Scan.subject_id)
        .where(Scan.study_id == study.id, ~Scan.built_in)
        .order_by(Scan.number)
    ).all()
    # Left out before the pool, before the sample, by the sample, and after it.
    unread, screened, undrawn, later = (list[str]() for _ in range(4))
    unread += ["Deleted by a coordinator"] * max(study.last_number - len(scans), 0)
    for scan_id, stage, own, own_late, subjects, subjects_late in scans:
        is_drawn = any(not (practice or passed_over) for practice, passed_over, _ in cases[scan_id])
        reasons = [(subjects_late, f"Subject excluded: {subjects}")] * bool(subjects)
        reasons += [(own_late, f"Excluded: {own}")] * bool(own)
        reasons += [(False, f"Not eligible: {objection}") for objection in objections.get(scan_id, [])[:1]]
        is_late, reason = min(reasons, key=lambda each: each[0], default=(False, ""))
        if stage != "ready":
            unread.append(_NOT_TAKEN.get(stage, "Waiting for its check"))
        elif cases[scan_id] and all(practice for practice, _, _ in cases[scan_id]):
            screened.append("Used for practice")
        elif reason and is_drawn and (is_late or study.sample):
            later.append(f"{reason} (after the study opened)" if is_late else reason)
        elif reason and not is_late:
            screened.append(reason)
        elif not is_drawn and objections and scan_id not in objections:
            screened.append("Not reviewed")
        elif not is_drawn:
            undrawn.append(not_drawn)
    scored = sum(not (practice or excluded) for each in cases.values() for practice, _, excluded in each)
    steps = [FlowStep(label="Scans uploaded", count=(left := max(study.last_number, len(scans))))]
    for reasons_given, label in (
        (unread, "In the pool"),
        (screened, "Eligible"),
        (undrawn, "Sampled"),
        (later, "Kept"),
    ):
        if reasons_given:
            steps += [*_tallied(reasons_given), FlowStep(label=label, count=(left := left - len(reasons_given)))]
    return [*steps, FlowStep(label="Cases from these scans", count=scored)]


def _not_drawn(session: Session, study: Study) -> str:
    if study.sample is None:
        return "No frame was chosen"
    draws = times_drawn(session, study)
    again = f"; the last of {counted(draws, 'draw')}" if draws > 1 else ""
    return f"Not in the random sample ({Sample(**study.sample)}{again})"


def _objections(session: Session, study: Study) -> dict[str, list[str]]:
    """For each reviewed scan, the answers that rule it out, in the questions' order."""
    answers: dict[str, set[tuple[str, bool]]] = defaultdict(set)
    for scan_id, given in session.execute(
        select(Review.scan_id, Review.answers).join(Scan).filter_by(study_id=study.id)
    ):
        answers[scan_id] |= given.items()
    wrong = {
        (question.key, not question.eligible_if): f"“{'no' if question.eligible_if else 'yes'}” to “{question.text}”"
        for question in protocol_of(study).eligibility
    }
    return {scan_id: [text for answer, text in wrong.items() if answer in given] for scan_id, given in answers.items()}


def _tallied(reasons: list[str]) -> Iterator[FlowStep]:
    spelling = {same_label(reason): reason for reason in reversed(reasons)}
    for reason, count in Counter(map(same_label, reasons)).most_common():
        yield FlowStep(label=spelling[reason], count=count, left_out=True)
