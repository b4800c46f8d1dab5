"""The admin's list of accounts."""

from fastapi import Request, Response
from sqlalchemy import select

from app.access.rules import Admin, page_router
from app.accounts.links import make_link
from app.accounts.sharing import link_page
from app.errors import NotFound
from app.tables import Event, Rater, User
from app.web.dependencies import Ctx, Db
from app.web.templating import page

router = page_router()


@router.get("/admin")
def accounts(_: Admin, request: Request, session: Db) -> Response:
    return page(request, "accounts/admin.html", people=session.scalars(select(User).order_by(User.name)).all())


@router.post("/admin/invitations")
def invite_creator(_: Admin, request: Request, session: Db, context: Ctx) -> Response:
    path = make_link(session, "creator", days=context.settings.link_days)
    session.commit()
    return link_page(request, context, path, title="Invitation to run studies", back="/admin")


@router.post("/admin/people/{person}/password-link")
def password_link(admin: Admin, request: Request, session: Db, context: Ctx, person: str) -> Response:
    user = session.get(User, person)
    if user is None or user.email is None:
        raise NotFound("There is no such account with a password.")
    path = make_link(session, "password", days=context.settings.link_days, user_id=user.id)
    # Whoever holds this link can act as that person, so each of their studies has it on record.
    for study_id in session.scalars(select(Rater.study_id).where(Rater.user_id == user.id).distinct()).all():
        session.add(Event(study_id=study_id, user_id=admin.id, action="Made a password link", detail=user.name))
    session.commit()
    return link_page(request, context, path, title=f"New password for {user.name}", back="/admin")
