from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, ConfigDict

from app.access.rules import StudyCoordinator, api_router
from app.access.scoped import in_study
from app.models import service
from app.studies.schemas import SeatOut
from app.tables import Model
from app.unet.signature import Setup, Signature
from app.web.dependencies import Ctx, Db
from app.web.fields import Name
from app.web.uploads import UPLOAD_DOCS, UPLOAD_ROUTE_LIMIT, Upload

router = api_router("Models")


class ModelOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    sha256: str
    signature: Signature


class ModelSeat(Setup):
    name: Name


@router.post("/studies/{study}/models", status_code=201, max_body_size=UPLOAD_ROUTE_LIMIT, openapi_extra=UPLOAD_DOCS)
def upload_model(
    member: StudyCoordinator, upload: Upload, session: Db, context: Ctx, name: Annotated[Name, Query()] = "Model"
) -> ModelOut:
    """The body is the ONNX file itself. It is run once, to find what it takes and gives."""
    model = service.add_model(session, context.storage, member, upload=upload, name=name)
    session.commit()
    return ModelOut.model_validate(model)


@router.post("/studies/{study}/models/{model}/raters", status_code=201)
def seat_model(member: StudyCoordinator, session: Db, model: str, body: ModelSeat) -> SeatOut:
    """Map the model's outputs to structures, and run it over the cases as a device."""
    setup = Setup(**body.model_dump(exclude={"name"}))
    seat = service.seat_model(session, member, in_study(session, member, Model, model), name=body.name, setup=setup)
    session.commit()
    return SeatOut(id=seat.id, code=seat.code)
