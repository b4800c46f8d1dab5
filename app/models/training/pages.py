import json
from itertools import count

from fastapi import Request, Response
from sqlalchemy import select

from app.access.rules import StudyCoordinator, StudyResults, page_router
from app.access.scoped import in_study
from app.agreement.study import targets_of
from app.models.training import api
from app.models.training.state import describe
from app.studies.progress import seat_progress
from app.studies.protocol import protocol_of
from app.tables import Rater, Training
from app.unet.machine import can_train
from app.web.dependencies import Ctx, Db
from app.web.templating import go_to, page

router = page_router()


@router.get("/studies/{study}/trainings")
def trainings(member: StudyResults, request: Request, session: Db) -> Response:
    protocol, rows = protocol_of(member.study), seat_progress(session, member.study)
    earlier = api.list_trainings(member, session).items
    taken = {name.casefold() for name in (*(each.name for each in earlier), *(row.seat.name for row in rows))}
    return page(
        request,
        "models/trainings.html",
        member=member,
        trainings=earlier,
        can_train=can_train(),
        name=next(f"U-net {number}" for number in count(1) if f"u-net {number}" not in taken),
        people=[row for row in rows if row.seat.kind in ("expert", "trainee") and row.done],
        protocol=protocol,
        targets=targets_of(protocol.in_use),
    )


@router.get("/studies/{study}/trainings/{training}")
def training_page(member: StudyResults, request: Request, session: Db, context: Ctx, training: str) -> Response:
    found = in_study(session, member, Training, training)
    described = describe(session, found)
    return page(
        request,
        "models/training.html",
        member=member,
        training=described,
        result=json.loads(context.storage.path(found.file("result.json")).read_bytes()) if found.finished else None,
        seat=session.scalar(select(Rater).where(Rater.model_id == found.id).limit(1)),
        names={target.key: target.name for target in targets_of(protocol_of(member.study).in_use)},
    )


@router.post("/studies/{study}/trainings/{training}/cancel")
def cancel(member: StudyCoordinator, session: Db, training: str) -> Response:
    api.cancel(member, session, training)
    return go_to(f"/studies/{member.study.id}/trainings/{training}")


@router.post("/studies/{study}/trainings/{training}/resume")
def resume(member: StudyCoordinator, session: Db, training: str) -> Response:
    api.resume(member, session, training)
    return go_to(f"/studies/{member.study.id}/trainings/{training}")


@router.post("/studies/{study}/trainings/{training}/delete")
def delete_training(member: StudyCoordinator, session: Db, context: Ctx, training: str) -> Response:
    api.delete_training(member, session, context, training)
    return go_to(f"/studies/{member.study.id}/trainings")
