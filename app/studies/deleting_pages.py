from typing import Annotated

from fastapi import Form, Response

from app.access.rules import Admin, InPerson, SignedIn, StudyCoordinator, page_router
from app.studies import deleting
from app.web.dependencies import Ctx, Db
from app.web.templating import go_to

router = page_router()


@router.post("/studies/{study}/delete")
def delete_study(member: StudyCoordinator, session: Db, name: Annotated[str, Form(max_length=500)] = "") -> Response:
    deleting.delete_study(session, member, name)
    session.commit()
    return go_to("/")


@router.post("/deleted/{study}/bring-back")
def bring_back(_: InPerson, caller: SignedIn, session: Db, study: str) -> Response:
    deleting.bring_back(session, caller, study)
    session.commit()
    return go_to(f"/studies/{study}")


@router.post("/deleted/{study}/purge")
def purge(_: Admin, caller: SignedIn, session: Db, context: Ctx, study: str) -> Response:
    deleting.find_deleted(session, caller, study).purging = True
    session.commit()
    deleting.purge(context, study)
    return go_to("/")
