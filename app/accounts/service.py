"""Accounts and passwords."""

from functools import cache

from pwdlib import PasswordHash
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from app.access.record import record_on_server
from app.errors import Conflict, NotSignedIn, Problem
from app.tables import Coordinator, Credential, Link, Rater, User

SHORTEST_PASSWORD = 10
_argon2 = PasswordHash.recommended()


def hash_password(password: str) -> str:
    """Slow on purpose: call it before the transaction's first write."""
    if not SHORTEST_PASSWORD <= len(password) <= 500:
        raise Problem(f"A password needs at least {SHORTEST_PASSWORD} characters, and at most 500.")
    return _argon2.hash(password)


def create_user(session: Session, *, name: str, email: str, password: str) -> User:
    email = _same_email(email)
    if "@" not in email.strip("@"):
        raise Problem("That does not look like an email address.")
    if user_with(session, email):
        raise Conflict("An account already has this email address. Sign in to it, and this link will add to it.")
    user = User(name=name, email=email, password_hash=hash_password(password))
    session.add(user)
    session.flush()
    record_on_server(session, user, "Created an account")
    return user


def user_with(session: Session, email: str) -> User | None:
    return session.scalar(select(User).where(User.email == _same_email(email)))


def check_password(session: Session, *, email: str, password: str) -> User:
    user = user_with(session, email)
    # An unknown address takes as long as a wrong password, so that timing does not tell them apart.
    matches = _argon2.verify(password, (user and user.password_hash) or _decoy_hash())
    if not (user and user.password_hash and matches):
        raise NotSignedIn("The email address or the password is wrong.")
    return user


def set_password(session: Session, user: User, password: str) -> None:
    """Also ends every session and token, since the old password may have been in the wrong hands."""
    user.password_hash = hash_password(password)
    session.execute(delete(Credential).where(Credential.user_id == user.id))
    record_on_server(session, user, "Set a new password")


def erase_if_unused(session: Session, user: User) -> bool:
    """Blank an account that has no part left in any study. Its row stays, for the audit log to point at."""
    takes_part = exists().where(Rater.user_id == user.id) | exists().where(Coordinator.user_id == user.id)
    if user.is_admin or user.creates_studies or session.scalar(select(takes_part)):
        return False
    user.name, user.email, user.password_hash = "Erased person", None, None
    session.execute(delete(Credential).where(Credential.user_id == user.id))
    session.execute(delete(Link).where(Link.user_id == user.id))
    return True


def has_admin(session: Session) -> bool:
    return session.scalar(select(User.id).where(User.is_admin).limit(1)) is not None


def _same_email(email: str) -> str:
    return email.strip().casefold()


@cache
def _decoy_hash() -> str:
    return _argon2.hash("no account")
