"""Whether a staged archive is a study that this server could have made."""

import re
from collections.abc import Iterator

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.agreement import study as held
from app.annotations.schemas import SHAPES, Save
from app.context import Context
from app.errors import Problem, describe_invalid
from app.imaging.stills import pixel_hash, read_still
from app.reports.loading import Loader
from app.scans.service import CLIP
from app.studies.protocol import protocol_of
from app.studies.seats import MAX_SEATS
from app.tables import Annotation, Case, FrozenReport, Job, Rater, Revision, Scan, Study
from app.tables.annotations import IS_CURRENT

SEAT_KINDS = ("expert", "trainee", "device", "reviewer", "assessor")


def check_study(context: Context, study_id: str) -> Iterator[None]:
    with context.session() as session:
        try:
            _check_rows(session, session.get_one(Study, study_id))
            yield from _check_answers(session)
            yield from _check_pictures(session, context)
            held.Study.model_validate_json(Loader(study_id).load(session, context.storage)[0].model_dump_json())
        except ValidationError as error:
            raise Problem(f"The archive's study is not valid: {describe_invalid(error.errors())}.") from None


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise Problem(f"The archive's study is not valid: {fault}.")


def _check_rows(session: Session, study: Study) -> None:
    study.protocol, study.settings = protocol_of(study).model_dump(), held.Settings(**study.settings).model_dump()
    _require(study.state in ("draft", "open", "closed"), "its state is not draft, open or closed")
    seats = session.scalars(select(Rater)).all()
    _require(len(seats) <= MAX_SEATS, f"it has more than {MAX_SEATS} seats")
    for seat in seats:
        is_code = seat.kind in SEAT_KINDS and re.fullmatch(f"{seat.kind[0].upper()}[0-9]{{2,6}}", seat.code)
        _require(is_code, f"'{seat.code[:40]}' is not the code of a seat of its kind")
    jobs = {job.target_id: job for job in session.scalars(select(Job))}
    _require(not session.scalar(select(Job.id).where(Job.state.not_in(["done", "failed"]))), "a job is unfinished")
    _require(all(frozen in jobs for frozen in session.scalars(select(FrozenReport.id))), "a frozen report has no job")
    session.commit()


def _check_answers(session: Session) -> Iterator[None]:
    lost = select(Annotation.id).outerjoin(Revision, IS_CURRENT).where(Revision.number.is_(None))
    _require(session.scalar(lost) is None, "an annotation lacks its latest revision")
    for number, (state, shapes) in enumerate(session.execute(select(Revision.state, Revision.shapes)).yield_per(500)):
        Save.model_validate({"state": state, "shapes": SHAPES.validate_json(shapes)})
        if number % 500 == 0:
            yield None


def _check_pictures(session: Session, context: Context) -> Iterator[None]:
    path = context.storage.path
    for case in session.scalars(select(Case)).all():
        # Both become parts of paths.
        _require(re.fullmatch(r"[\w-]{1,200}", case.key), "a case's key is not letters, digits and hyphens")
        _require(re.fullmatch(r"[0-9a-f]{64}", case.frame_hash), f"{case.key} has no hash of its frame")
        _require(path(case.still_file).is_file() and path(case.thumbnail_file).is_file(), f"{case.key} has no frame")
        picture = read_still(path(case.still_file))
        is_same = picture is not None and pixel_hash(picture) == case.frame_hash
        _require(is_same and picture is not None and picture.shape[:2] == (case.height, case.width), f"the frame of {case.key} is not the one that was annotated")
        _require(0 <= case.frame < (case.scan.frames or 0), f"the scan of {case.key} has no frame {case.frame}")
        yield None
    for scan in session.scalars(select(Scan).where(Scan.frames > 1)):
        _require(path(scan.file(CLIP)).is_file() and len(scan.times or []) == scan.frames, f"scan {scan.number} lacks its clip")
