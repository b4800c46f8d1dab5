from fastapi import Request, Response

from app.access.rules import StudyCoordinator, page_router
from app.access.scoped import in_study
from app.agreement.study import targets_of
from app.models import service
from app.studies.protocol import protocol_of
from app.tables import Model, Rater
from app.unet.signature import Signature
from app.web.dependencies import Db
from app.web.templating import go_to, page

router = page_router()


@router.get("/studies/{study}/models/{model}")
def mapping_form(member: StudyCoordinator, request: Request, session: Db, model: str) -> Response:
    found, protocol = in_study(session, member, Model, model), protocol_of(member.study)
    return page(
        request,
        "models/mapping.html",
        member=member,
        model=found,
        signature=Signature(**found.signature),
        protocol=protocol,
        targets=targets_of(protocol.in_use),
    )


@router.post("/studies/{study}/seats/{seat}/run")
def run_again(member: StudyCoordinator, session: Db, seat: str) -> Response:
    service.run_model(session, member, in_study(session, member, Rater, seat))
    session.commit()
    return go_to(f"/studies/{member.study.id}/devices")
