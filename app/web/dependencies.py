from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Query, Request
from sqlalchemy.orm import Session

from app.context import Context


async def _context(request: Request) -> Context:
    return request.app.state.context


Ctx = Annotated[Context, Depends(_context)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


async def _session(request: Request) -> AsyncIterator[Session]:
    """Services never commit. A route that writes commits before it answers; anything else is rolled back."""
    with request.app.state.context.session() as session:
        yield session


Db = Annotated[Session, Depends(_session, scope="function")]


async def _turn(request: Request) -> AsyncIterator[None]:
    async with request.app.state.writers:
        yield


# For short, frequent writes. They queue here in order, where SQLite would have them sleep and try again at random.
InTurn = Annotated[None, Depends(_turn, scope="function")]
