import hashlib
from pathlib import Path

from sqlalchemy.orm import Session

from app.access.membership import Member
from app.access.record import put_on_record
from app.db import new_id
from app.errors import Conflict, Problem
from app.jobs.isolation import isolated
from app.jobs.queue import enqueue, latest_jobs
from app.storage import Storage
from app.studies.seats import add_seat
from app.tables import Model, Rater
from app.unet.signature import Setup, Signature

MAX_MODEL_MB = 1000


def add_model(session: Session, storage: Storage, member: Member, *, upload: Path, name: str) -> Model:
    from app.unet.inference import inspect_model  # Keeps onnxruntime out of a server that has no models.

    if upload.stat().st_size > MAX_MODEL_MB * 10**6:
        raise Problem(f"A model may be at most {MAX_MODEL_MB:,} MB.")
    [signature] = isolated(inspect_model, upload)
    with upload.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    model = Model(id=new_id(), study_id=member.study.id, name=name, sha256=digest, signature=signature.model_dump())
    storage.move_in(model.file, upload)
    session.add(model)
    put_on_record(session, member, "Uploaded a model", f"{name}, SHA-256 {digest}")
    return model


def seat_model(session: Session, member: Member, model: Model, *, name: str, setup: Setup) -> Rater:
    """Give the model a device seat. It runs now, or when the study opens."""
    outputs = Signature(**model.signature).outputs
    for key, number in setup.outputs.items():
        if outputs is not None and number >= outputs:
            raise Problem(f"{key}: there is no output {number}. The model's are numbered 0 to {outputs - 1}.")
    seat = add_seat(session, member, kind="device", name=name, structures=list(setup.outputs))
    seat.model_id, seat.model_setup = model.id, setup.model_dump()
    if member.study.state != "draft":
        run_model(session, member, seat)
    return seat


def run_model(session: Session, member: Member, seat: Rater) -> None:
    job = latest_jobs(session, [seat.id]).get(seat.id)
    if member.study.state != "open":
        raise Conflict("A model runs only while the study is open.")
    if not seat.model_id or (job and job.state != "failed"):
        raise Conflict("Only a model whose run failed can be run again.")
    enqueue(session, kind="inference", study_id=seat.study_id, target_id=seat.id)
