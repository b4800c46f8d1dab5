"""Reading an archive into a data folder of its own, under new ids. There it can refer to nothing on the server."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from sqlalchemy import Connection, Table, insert
from sqlalchemy.exc import StatementError

from app.context import Context
from app.db import Base, new_id
from app.errors import Problem, describe_invalid
from app.imaging.bundles import is_zip, unpack
from app.settings import Settings
from app.transfer.archive.checks import check_study
from app.transfer.archive.contents import FORMAT, MANIFEST, archived_tables, parent_of, points_outside

ROWS_AT_ONCE = 500
MAX_ROW_BYTES = 20_000_000
NOT_AN_ARCHIVE = "This is not a Sonaccord study archive. To add annotations to a study, use its Import and export tab."
NEWER = "It may come from a newer Sonaccord than this one."
Ids = dict[str, dict[Any, Any]]  # For each table, the new id of each old one.


def stage(upload: Path, folder: Path) -> Iterator[str | None]:
    """For a child process. Yields None as a sign of life, and then the study's new id."""
    entries = _entries(upload, folder / "unpacked")
    context = Context.open(Settings(data=folder))
    ids: Ids = {}
    with context.engine.begin() as connection:
        for table in archived_tables():
            if path := entries.pop(f"tables/{table.name}.jsonl", None):
                yield from _insert(connection, table, path, ids)
    if len(ids.get("studies", {})) != 1:
        raise Problem("tables/studies.jsonl: an archive holds exactly one study.")
    [study_id] = ids["studies"].values()
    renamed = {old: new for table in ids.values() for old, new in table.items()}
    for name, path in entries.items():
        if (parts := re.fullmatch(r"files/([a-z_]+)/(\w+)/([\w-][\w.-]{0,99})", name)) and parts[2] in renamed:
            context.storage.move_in(f"{study_id}/{parts[1]}/{renamed[parts[2]]}/{parts[3]}", path)
        elif name.startswith(("files/", "tables/")) and path.stat().st_size:
            raise Problem(f"{name}: is no part of a study that this server knows. {NEWER}")
        yield None
    yield from check_study(context, study_id)
    context.engine.dispose()
    yield study_id


def _entries(upload: Path, folder: Path) -> dict[str, Path]:
    """By their names below the manifest, since someone may have unpacked the archive and zipped its folder."""
    files = unpack(upload, folder) if is_zip(upload) else []
    manifest = next((file for file in files if f"/{file.name}".endswith(f"/{MANIFEST}")), None)
    if manifest is None:
        raise Problem(NOT_AN_ARCHIVE)
    try:
        with manifest.path.open("rb") as file:
            found = json.loads(file.read(10_000))["format"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Problem(NOT_AN_ARCHIVE) from None
    if found != FORMAT:
        raise Problem(f"{MANIFEST}: its format is not {FORMAT}. {NEWER}")
    return {file.name.removeprefix(manifest.name.removesuffix(MANIFEST)): file.path for file in files}


def _insert(connection: Connection, table: Table, path: Path, ids: Ids) -> Iterator[None]:
    rows = _rows(table, path, ids)
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        try:
            # A statement's rows must all have the same columns, and those that are left out take their defaults.
            for columns in {tuple(row) for row in batch}:
                connection.execute(insert(table), [row for row in batch if tuple(row) == columns])
        except (StatementError, OverflowError) as error:
            raise Problem(f"tables/{table.name}.jsonl: a row is refused ({getattr(error, 'orig', error)}).") from None
        yield None


def _rows(table: Table, path: Path, ids: Ids) -> Iterator[dict[str, Any]]:
    own = ids.setdefault(table.name, {})
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_ROW_BYTES), b""), start=1):
            place = f"tables/{table.name}.jsonl, line {number}"
            try:
                row = _row_model(table).model_validate_json(line).model_dump(exclude_unset=True)
            except ValidationError as error:
                is_newer = any(fault["type"] == "extra_forbidden" for fault in error.errors())
                raise Problem(f"{place}: {describe_invalid(error.errors())}. {NEWER * is_newer}".strip()) from None
            for column in table.c:
                if (old := row.get(column.name)) is None:
                    continue
                if points_outside(column):
                    row[column.name] = None
                elif (parent := parent_of(column)) is not None:
                    if old not in ids.get(parent.table.name, {}):
                        raise Problem(f"{place}: {column.name} refers to nothing in the archive.")
                    row[column.name] = ids[parent.table.name][old]
                elif column.name == "id":
                    row["id"] = own.setdefault(old, new_id() if isinstance(old, str) else len(own) + 1)
                elif column.name == "target_id":  # A job's, which may be of any table.
                    row[column.name] = next((found[old] for found in ids.values() if old in found), new_id())
            yield row


@cache
def _row_model(table: Table) -> type[BaseModel]:
    """From the types that the table's class declares."""
    hints = get_type_hints(next(mapper.class_ for mapper in Base.registry.mappers if mapper.local_table is table))
    fields: dict[str, Any] = {}
    for column in table.c:
        may_be_missing = not column.primary_key and (column.nullable or column.default is not None)
        fields[column.name] = (get_args(hints[column.name])[0], None if may_be_missing else ...)
    config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, protected_namespaces=())
    return create_model(table.name, __config__=config, **fields)
