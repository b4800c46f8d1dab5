from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy.orm import Session

from app.context import Context


async def _context(request: Request) -> Context:
    return request.app.state.context


Ctx = Annotated[Context, Depends(_context)]


async def _session(context: Ctx) -> AsyncIterator[Session]:
    """Services never commit. A route that writes commits before it answers; anything else is rolled back."""
    with context.session() as session:
        yield session


Db = Annotated[Session, Depends(_session, scope="function")]
