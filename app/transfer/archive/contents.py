"""What an archive holds. Rows and files are found through the tables' metadata, so a new column needs nothing here."""

from typing import Any

from sqlalchemy import Column, ColumnElement, Table, case, literal, null, select

from app import tables
from app.db import Base

FORMAT = "sonaccord-archive/1"
MANIFEST, STUDY_FILE = "archive.json", "study.json"
ARCHIVED = {
    *("studies", "subjects", "sites", "scans", "cases", "raters", "readings", "annotations", "revisions"),
    *("assessments", "measurements", "frozen_reports", "jobs", "events"),
}
LEFT_OUT = {
    "users": "people's accounts",
    "coordinators": "people's accounts",
    "exposures": "people's accounts; each revision says whether it was drawn blind",
    "credentials": "secrets",
    "links": "secrets",
    "models": "a maker lends a model to one server; its answers are archived",
}
# Columns that can name people, and what stands in for each.
STAND_INS: dict[Any, ColumnElement[Any]] = {
    tables.Rater.__table__.c.name: case((tables.Rater.kind == "device", tables.Rater.name), else_=tables.Rater.code),
    tables.Event.__table__.c.detail: literal(""),
}


def archived_tables() -> list[Table]:
    """Each after those that it refers to. A job may refer to any."""
    found = [table for table in Base.metadata.sorted_tables if table.name in ARCHIVED]
    return sorted(found, key=lambda table: table.name == "jobs")


def parent_of(column: Column[Any]) -> Column[Any] | None:
    return next((key.column for key in column.foreign_keys), None)


def points_outside(column: Column[Any]) -> bool:
    return (parent := parent_of(column)) is not None and parent.table.name not in ARCHIVED


def as_archived(column: Column[Any]) -> ColumnElement[Any]:
    if points_outside(column):
        return null().label(column.name)
    return STAND_INS[column].label(column.name) if column in STAND_INS else column


def of_study(table: Table, study_id: str) -> ColumnElement[bool]:
    if table.name == "studies":
        return table.c.id == study_id
    if "study_id" in table.c:
        return table.c.study_id == study_id
    for column in table.c:
        if (parent := parent_of(column)) is not None and not column.nullable and not points_outside(column):
            return column.in_(select(parent).where(of_study(parent.table, study_id)))
    raise TypeError(f"Nothing ties a row of {table.name} to its study")
