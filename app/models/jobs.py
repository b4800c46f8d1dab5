"""The inference job: one model over all of a study's cases."""

from collections.abc import Iterator

from pydantic import ValidationError
from sqlalchemy import select

from app.annotations.schemas import Save
from app.annotations.service import save_answer
from app.context import Context
from app.errors import Problem
from app.geometry.region import Region
from app.jobs.isolation import isolated
from app.studies.protocol import protocol_of
from app.tables import Case, Model, Rater, Study
from app.tables.scans import IS_SCORED
from app.unet.signature import Setup, Signature


def run_over_cases(context: Context, seat_id: str) -> Iterator[float]:
    from app.unet.inference import segment_stills  # Keeps onnxruntime out of a server that has no models.

    with context.session() as session:
        if (seat := session.get(Rater, seat_id)) is None:
            return
        model, protocol = (session.get_one(Model, seat.model_id), protocol_of(session.get_one(Study, seat.study_id)))
        cases = session.scalars(select(Case).where(Case.study_id == seat.study_id, IS_SCORED)).all()
    setup, storage = Setup.model_validate(seat.model_setup), context.storage
    stills = [storage.path(case.still_file) for case in cases]
    found = isolated(segment_stills, storage.path(model.file), Signature(**model.signature), setup, stills)
    answers = []
    for done, (case, regions) in enumerate(zip(cases, found, strict=True), start=1):
        asked = {key for part in protocol.structures_in(case) for key in (part.key, part.group)}
        answers += [(case, key, _answer(case, region)) for key, region in regions.items() if key in asked]
        yield done / len(cases)

    # All at once: a report made halfway through would count the remaining cases as misses.
    with context.session() as session:
        if session.get(Rater, seat_id):
            for case, key, answer in answers:
                save_answer(session, protocol, seat, case, key, answer, source="model")
            session.commit()


def _answer(case: Case, region: Region) -> Save:
    try:
        return Save(state="drawn", shapes=[region.to_shape()])
    except ValidationError:
        raise Problem(f"On {case.key} the model's mask is mere speckle. Check how its input is scaled.") from None
