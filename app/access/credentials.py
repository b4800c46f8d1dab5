"""Sessions and bearer tokens."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from app.db import now
from app.tables import Credential, User

COOKIE = "sonaccord_session"
Kind = Literal["session", "token"]


@dataclass(frozen=True)
class Caller:
    """A person, or a device's seat."""

    user: User | None
    device_id: str | None


def new_secret() -> str:
    return secrets.token_hex(20)


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(
    session: Session, kind: Kind, *, user_id: str | None = None, rater_id: str | None = None, days: float | None = None
) -> str:
    """Return the secret, which cannot be had again."""
    secret = new_secret()
    expires_at = now() + timedelta(days=days) if days else None
    session.add(
        Credential(kind=kind, secret_hash=hashed(secret), user_id=user_id, rater_id=rater_id, expires_at=expires_at)
    )
    return secret


def replace_token(session: Session, *, user_id: str | None = None, rater_id: str | None = None) -> str:
    """A person or a device has one token at a time, so making a new one revokes the old."""
    owner = Credential.user_id == user_id if user_id else Credential.rater_id == rater_id
    session.execute(delete(Credential).where(Credential.kind == "token", owner))
    return issue(session, "token", user_id=user_id, rater_id=rater_id)


def revoke(session: Session, secret: str) -> None:
    session.execute(delete(Credential).where(Credential.secret_hash == hashed(secret)))


def identify(session: Session, kind: Kind, secret: str) -> Caller | None:
    row = session.execute(
        select(User, Credential.rater_id)
        .select_from(Credential)
        .outerjoin(User)
        .where(
            Credential.secret_hash == hashed(secret),
            Credential.kind == kind,
            or_(Credential.expires_at.is_(None), Credential.expires_at > now()),
        )
    ).first()
    return Caller(*row) if row else None
