"""What pages, routes and jobs share: one server's settings, database and files."""

import secrets
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Engine
from sqlalchemy.orm import Session

from app.db import migrate, open_database
from app.settings import Settings
from app.storage import Storage

# Not in the database: with a copy of both, patient ids could be found by trying them all.
PSEUDONYM_KEY = "server/pseudonym.key"


@dataclass(frozen=True, eq=False)
class Context:
    settings: Settings
    engine: Engine
    storage: Storage

    @classmethod
    def open(cls, settings: Settings) -> "Context":
        """Make the data folder if it is missing, and bring its database up to date."""
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        context = cls.attach(settings)
        migrate(context.engine)
        if not context.storage.exists(PSEUDONYM_KEY):
            context.storage.put(PSEUDONYM_KEY, secrets.token_bytes(32))
        return context

    @classmethod
    def attach(cls, settings: Settings) -> "Context":
        """To a data folder that the server has already opened."""
        data = settings.data.resolve()
        return cls(settings, open_database(data / "sonaccord.sqlite"), Storage(data))

    def session(self) -> Session:
        return Session(self.engine, expire_on_commit=False)

    @cached_property
    def pseudonym_key(self) -> bytes:
        return self.storage.path(PSEUDONYM_KEY).read_bytes()
