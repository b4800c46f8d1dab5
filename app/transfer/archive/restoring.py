"""Making a new study of an archive. It is read and checked apart, so the lock is held only for a copy."""

from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import Column, Connection, func, insert, select, update

from app.context import Context
from app.jobs.isolation import isolated
from app.tables import Coordinator, Event, Study, User
from app.transfer.archive.contents import archived_tables, parent_of
from app.transfer.archive.staging import stage


def restore(context: Context, user: User, upload: Path) -> str:
    """Returns the new study's id. It commits, because a database can be attached only outside a transaction."""
    with context.storage.scratch_folder() as folder, context.engine.connect() as connection:
        [study_id] = filter(None, isolated(stage, upload, Path(folder)))
        if (files := Path(folder, "files", study_id)).exists():
            context.storage.path(study_id).parent.mkdir(exist_ok=True)
            files.rename(context.storage.path(study_id))
        connection.exec_driver_sql("ATTACH DATABASE ? AS staged", (str(Path(folder, "sonaccord.sqlite")),))
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            _copy_rows(connection)
            _hand_over(connection, study_id, user)
            connection.commit()
        except BaseException:
            connection.rollback()
            context.storage.delete_folder(study_id)
            raise
        finally:
            connection.exec_driver_sql("DETACH DATABASE staged")
    return study_id


def _copy_rows(connection: Connection) -> None:
    """Ids that are numbers count from 1 in the staged study, and move up past those in use here."""
    numbered = [table.c.id for table in archived_tables() if "id" in table.c and table.c.id.type.python_type is int]
    last: dict[Column[Any] | None, int] = {
        column: connection.scalar(select(func.max(column))) or 0 for column in numbered
    }
    for table in archived_tables():
        staged = sqlalchemy.table(table.name, *(sqlalchemy.column(column.name) for column in table.c), schema="staged")
        offsets = {column.name: last.get(column, last.get(parent_of(column))) for column in table.c}
        values = [staged.c[name] + offset if offset else staged.c[name] for name, offset in offsets.items()]
        connection.execute(insert(table).from_select(list(offsets), select(*values)))


def _hand_over(connection: Connection, study_id: str, user: User) -> None:
    """A closed study opens, for new devices. The experts' work stays fixed, since nobody here holds their seats."""
    connection.execute(insert(Coordinator).values(study_id=study_id, user_id=user.id))
    was_closed = update(Study).where(Study.id == study_id, Study.state == "closed").values(state="open")
    detail = "It was closed, and is open for new devices" if connection.execute(was_closed).rowcount else ""
    event = {"study_id": study_id, "user_id": user.id, "action": "Imported the study from an archive", "detail": detail}
    connection.execute(insert(Event).values(event))
