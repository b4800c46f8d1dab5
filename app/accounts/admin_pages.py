"""The admin's list of accounts."""

from fastapi import Request, Response
from sqlalchemy import select

from app.access.record import record_on_server
from app.access.rules import Admin, page_router
from app.accounts.links import make_link, unused_links
from app.accounts.sharing import link_page
from app.errors import NotFound
from app.tables import Event, Link, Rater, User
from app.web.dependencies import Ctx, Db
from app.web.templating import go_to, page

router = page_router()


@router.get("/admin")
def accounts(_: Admin, request: Request, session: Db) -> Response:
    people = session.scalars(select(User).order_by(User.name)).all()
    return page(request, "accounts/admin.html", people=people, links=unused_links(session, "creator"))


@router.post("/admin/invitations")
def invite_creator(admin: Admin, request: Request, session: Db, context: Ctx) -> Response:
    path = make_link(session, "creator", days=context.settings.link_days)
    record_on_server(session, admin, "Made an invitation to run studies")
    session.commit()
    return link_page(request, context, path, title="Invitation to run studies", back="/admin")


@router.post("/admin/invitations/{invitation}/revoke")
def revoke_invitation(admin: Admin, session: Db, invitation: str) -> Response:
    found = session.get(Link, invitation)
    if found is None or found.purpose != "creator":
        raise NotFound("That invitation has been used or revoked.")
    session.delete(found)
    record_on_server(session, admin, "Revoked an invitation to run studies")
    session.commit()
    return go_to("/admin")


@router.post("/admin/people/{person}/password-link")
def password_link(admin: Admin, request: Request, session: Db, context: Ctx, person: str) -> Response:
    user = session.get(User, person)
    if user is None or user.email is None:
        raise NotFound("There is no such account with a password.")
    path = make_link(session, "password", days=context.settings.link_days, user_id=user.id)
    # Whoever holds this link can act as that person, so each of their studies has it on record.
    for seat in session.scalars(select(Rater).where(Rater.user_id == user.id)).all():
        session.add(Event(study_id=seat.study_id, user_id=admin.id, action="Made a password link", detail=seat.code))
    record_on_server(session, admin, "Made a password link", about=user)
    session.commit()
    return link_page(request, context, path, title=f"New password for {user.name}", back="/admin")
