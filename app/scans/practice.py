"""Simulated scans, and the practice case of a study whose coordinator chose none."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.access.membership import Member
from app.db import new_id
from app.imaging import phantom
from app.imaging.clips import frames_at
from app.scans.service import CLIP, case_of_last_frame
from app.storage import Storage
from app.studies.service import obstacles_to_opening, open_study
from app.tables import Case, Scan, Study


def phantom_case(storage: Storage, study: Study, simulated: phantom.Phantom, number: int) -> Case:
    scan = Scan(
        id=new_id(),
        study_id=study.id,
        number=number,
        file_name="Simulated clip",
        spacing_mm=[phantom.SPACING_MM] * 2,
        spacing_source="simulated",
        left_label="Lateral",
        right_label="Medial",
    )
    times = simulated.write(draft := storage.scratch_file())
    last = next(frames_at(draft, times[-1:], (phantom.WIDTH, phantom.HEIGHT)))
    storage.move_in(scan.file(CLIP), draft)
    return case_of_last_frame(storage, scan, last, times)


def open_with_practice(session: Session, storage: Storage, member: Member) -> None:
    study, practice = member.study, None
    has_own = session.scalar(select(Case.id).where(Case.study_id == study.id, Case.practice).limit(1))
    if study.state == "draft" and not has_own and not obstacles_to_opening(session, study):
        practice = phantom_case(storage, study, phantom.practice_phantom(), number=0)
        practice.practice = practice.scan.built_in = True
    open_study(session, member)
    if practice:
        session.add(practice)
