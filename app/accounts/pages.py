"""Signing in and out, joining by link, and one's own account."""

import re
from typing import Annotated

from fastapi import Form, Request, Response
from sqlalchemy.orm import Session

from app.access import credentials
from app.access.record import SIGN_IN_FAILED, SIGNED_IN, SIGNED_OUT, record_on_server
from app.access.rules import Anyone, Person, Public, page_router
from app.accounts import links, service
from app.accounts.sharing import token_page
from app.context import Context
from app.errors import NotSignedIn, Problem
from app.tables import Link, Rater, Study, User
from app.web.dependencies import Ctx, Db
from app.web.fields import OptionalName
from app.web.templating import go_to, page

router = page_router()
Text = Annotated[str, Form(max_length=500)]


def _signed_in(request: Request, session: Session, context: Context, user: User, path: str, how: str) -> Response:
    credentials.revoke(session, request.cookies.get(credentials.COOKIE, ""))
    days = context.settings.session_days
    secret = credentials.issue(session, "session", user_id=user.id, days=days)
    record_on_server(session, user, SIGNED_IN, how)
    session.commit()
    response = go_to(path)
    response.set_cookie(
        credentials.COOKIE,
        secret,
        max_age=round(days * 86400),
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https",
    )
    return response


def _on_this_site(path: str) -> str:
    return path if re.fullmatch(r"/(?!/)[\w/.?=&%-]*", path) else "/"


@router.get("/sign-in")
def sign_in_form(_: Public, request: Request, session: Db, next: str = "/") -> Response:
    return page(request, "accounts/sign_in.html", next=_on_this_site(next), has_admin=service.has_admin(session))


@router.post("/sign-in")
def sign_in(
    _: Public, request: Request, session: Db, context: Ctx, email: Text, password: Text, next: Text = "/"
) -> Response:
    try:
        user = service.check_password(session, email=email, password=password)
    except NotSignedIn:
        # What was typed is not kept: it is often a password in the wrong field.
        known = service.user_with(session, email)
        record_on_server(session, known, SIGN_IN_FAILED, "wrong password" if known else "unknown address")
        session.commit()
        raise
    return _signed_in(request, session, context, user, _on_this_site(next), "with a password")


@router.post("/sign-out")
def sign_out(caller: Anyone, request: Request, session: Db, next: Text = "/sign-in") -> Response:
    if caller and caller.user:
        record_on_server(session, caller.user, SIGNED_OUT)
    credentials.revoke(session, request.cookies.get(credentials.COOKIE, ""))
    session.commit()
    response = go_to(_on_this_site(next))
    response.delete_cookie(credentials.COOKIE)
    return response


def _destination(session: Session, link: Link) -> str:
    if link.study_id is None:
        return "/"
    if link.rater_id is None:
        return f"/studies/{link.study_id}"
    kind = session.get_one(Rater, link.rater_id).kind
    return f"/studies/{link.study_id}/" + {"reviewer": "review", "assessor": "assess"}.get(kind, "read")


@router.get("/join/{secret}")
def join_form(_: Anyone, request: Request, session: Db, context: Ctx, secret: str) -> Response:
    link = links.find_link(session, secret)
    if link.purpose == "demo":
        user = session.get_one(User, link.user_id)
        return _signed_in(request, session, context, user, _destination(session, link), "by the demo's link")
    return page(
        request,
        "accounts/join.html",
        purpose=link.purpose,
        study=link.study_id and session.get(Study, link.study_id),
        seat=link.rater_id and session.get(Rater, link.rater_id),
        owner=link.user_id and session.get(User, link.user_id),
        shortest=service.SHORTEST_PASSWORD,
    )


@router.post("/join/{secret}")
def join(
    caller: Anyone,
    request: Request,
    session: Db,
    context: Ctx,
    secret: str,
    name: Annotated[OptionalName, Form()] = None,
    email: Text = "",
    password: Text = "",
) -> Response:
    link = links.find_link(session, secret)
    if link.purpose == "password":
        user = session.get_one(User, link.user_id)
        service.set_password(session, user, password)
    elif name:
        user = service.create_user(session, name=name, email=email, password=password)
    elif caller and caller.user:
        user = caller.user
    else:
        raise Problem("Give your name, your email address and a password.")
    links.accept_link(session, link, user)
    return _signed_in(request, session, context, user, _destination(session, link), "by a link")


@router.get("/account")
def account(_: Person, request: Request) -> Response:
    return page(request, "accounts/account.html", shortest=service.SHORTEST_PASSWORD)


@router.post("/account/password")
def change_password(
    user: Person, request: Request, session: Db, context: Ctx, current: Text, password: Text
) -> Response:
    service.check_password(session, email=user.email or "", password=current)
    service.set_password(session, user, password)
    return _signed_in(request, session, context, user, "/account?saved", "with a new password")


@router.post("/account/token")
def make_token(user: Person, request: Request, session: Db, context: Ctx) -> Response:
    token = credentials.replace_token(session, user_id=user.id)
    record_on_server(session, user, "Made a token")
    session.commit()
    return token_page(request, context, token, title="Your token", back="/account", try_path="/api/v1/studies")
