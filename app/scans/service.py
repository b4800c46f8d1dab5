"""Adding scans, describing them, and pinning the frame that becomes a case."""

from pathlib import Path

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from app.access.blinding import cases_before_results
from app.access.membership import Member
from app.access.record import put_on_record
from app.db import new_id
from app.errors import Conflict, Problem
from app.imaging.clips import frames_at
from app.imaging.stills import Picture, jpeg_bytes, pixel_hash, png_bytes
from app.jobs.queue import enqueue
from app.scans.schemas import ScanChange, ScanOut, SubjectChange
from app.storage import Storage
from app.studies.protocol import protocol_of
from app.studies.service import lock_study, require_draft
from app.tables import Case, Job, Scan, Study, Subject
from app.words import listed

UPLOAD, CLIP = "upload", "clip.mp4"
THUMBNAIL_PX = 240


def case_key(scan: Scan) -> str:
    return f"case-{scan.number:03}"


def add_scan(
    session: Session, storage: Storage, study: Study, *, upload: Path, file_name: str, region: str | None
) -> Scan:
    _check_region(study, region)
    scan = Scan(id=new_id(), study_id=study.id, file_name=file_name, region=region)
    # Flushing a large file to disk is slow, so it comes before the lock.
    storage.move_in(scan.file(UPLOAD), upload)
    try:
        require_draft(session, study, "The scans")
    except Conflict:
        storage.delete_folder(scan.file())
        raise
    study.last_number += 1
    scan.number = study.last_number
    session.add(scan)
    enqueue(session, kind="ingest", study_id=study.id, target_id=scan.id)
    return scan


def store_still(storage: Storage, scan: Scan, picture: Picture) -> str:
    """Store a frame and its thumbnail, and return the frame's hash."""
    frame_hash = pixel_hash(picture)
    storage.put(scan.file(f"{frame_hash}.png"), png_bytes(picture))
    storage.put(scan.file(f"{frame_hash}.jpg"), jpeg_bytes(picture, THUMBNAIL_PX))
    return frame_hash


def case_of_last_frame(storage: Storage, scan: Scan, picture: Picture, times: list[float] | None) -> Case:
    """Complete a scan that has been read. The caller adds the case to the session."""
    scan.height, scan.width = picture.shape[:2]
    scan.times, scan.frames = times, len(times or [0])
    return Case(
        study_id=scan.study_id,
        scan=scan,
        key=case_key(scan),
        frame=scan.frames - 1,
        frame_hash=store_still(storage, scan, picture),
        width=scan.width,
        height=scan.height,
    )


def change_scan(session: Session, storage: Storage, member: Member, scan: Scan, change: ScanChange) -> None:
    sent, study = change.model_fields_set, member.study
    case = session.scalar(select(Case).where(Case.scan_id == scan.id))
    if case is None and sent & {"frame", "practice"}:
        raise Conflict("This scan has not been read, so it has no frames to choose from.")
    if case and "frame" in sent and change.frame != case.frame:
        if not scan.times or change.frame >= len(scan.times):
            raise Problem(f"There is no frame {change.frame}: this scan's last is {(scan.frames or 1) - 1}.")
        picture = next(frames_at(storage.path(scan.file(CLIP)), [scan.times[change.frame]], (case.width, case.height)))
        frame_hash = store_still(storage, scan, picture)
        require_draft(session, study, "A case's frame")
        case.frame, case.frame_hash = change.frame, frame_hash
    if case and "practice" in sent and change.practice != case.practice:
        require_draft(session, study, "Which cases are for practice")
        case.practice = change.practice
    if "region" in sent and change.region != scan.region:
        require_draft(session, study, "A scan's region")
        _check_region(study, change.region)
        scan.region = change.region
    if "subject" in sent:
        scan.subject_id = change.subject and _subject(session, study, change.subject).id
    if "spacing_mm" in sent:
        scan.spacing_mm = list(change.spacing_mm) if change.spacing_mm else None
        scan.spacing_source = "typed" if change.spacing_mm else None
    for field in sent & {"scanner", "left_label", "right_label"}:
        setattr(scan, field, getattr(change, field))
    if study.state != "draft":
        put_on_record(session, member, "Edited a scan's details", case_key(scan))


def change_subject(session: Session, member: Member, subject: Subject, change: SubjectChange) -> None:
    for field in change.model_fields_set:
        setattr(subject, field, getattr(change, field))
    if member.study.state != "draft":
        put_on_record(session, member, "Edited a subject's details", subject.code)


def delete_scan(session: Session, study: Study, scan: Scan) -> None:
    """The caller deletes its files, after the commit."""
    require_draft(session, study, "The scans")
    session.execute(delete(Job).where(Job.target_id == scan.id))
    session.execute(delete(Scan).where(Scan.id == scan.id))


def describe_scans(session: Session, member: Member, only: Scan | None = None) -> list[ScanOut]:
    # A file's name or a subject's code can hold the answer, so both are hidden from a coordinator who is still drawing.
    is_blind = cases_before_results(session, member) > 0
    query = (
        select(Scan, Case.id, Case.frame, Case.practice, Job, Subject.code)
        .outerjoin(Case, Case.scan_id == Scan.id)
        .outerjoin(Job, Job.target_id == Scan.id)
        .outerjoin(Subject, Subject.id == Scan.subject_id)
        .where(Scan.study_id == member.study.id, ~Scan.built_in)
        .order_by(Scan.number)
    )
    plain = ("id", "width", "height", "frames", "region", "scanner", "spacing_mm", "left_label", "right_label")
    return [
        ScanOut(
            **{field: getattr(scan, field) for field in plain},
            key=case_key(scan),
            file_name=None if is_blind else scan.file_name,
            state=job.state if job else "done",
            progress=job.progress if job else 1,
            error=job and job.error,
            case=case_id,
            frame=frame,
            practice=bool(practice),
            subject=None if is_blind else subject,
        )
        for scan, case_id, frame, practice, job, subject in session.execute(
            query.where(Scan.id == only.id) if only else query
        )
    ]


def _check_region(study: Study, region: str | None) -> None:
    regions = protocol_of(study).region_names
    if region is not None and region not in regions:
        raise Problem(f"The protocol has no region '{region}'. Its regions are: {listed(regions) or 'none'}.")


def _subject(session: Session, study: Study, code: str) -> Subject:
    """S01 and s01 are one person: as two, they would narrow every interval."""
    lock_study(session, study)
    subject = session.scalar(
        select(Subject).where(Subject.study_id == study.id, func.lower(Subject.code) == func.lower(code))
    )
    if subject is None:
        subject = Subject(id=new_id(), study_id=study.id, code=code)
        session.add(subject)
        session.flush()
    return subject
