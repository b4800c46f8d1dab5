"""What an archive holds. Rows and files are found through the tables' metadata, so a new column needs nothing here."""

from typing import Any

from sqlalchemy import Column, ColumnElement, Table, case, literal, null, select

from app import tables
from app.db import Base

FORMAT = "sonaccord-archive/1"
MANIFEST, STUDY_FILE = "archive.json", "study.json"
# A test fails on a table that is in neither of these.
ARCHIVED = {
    *("studies", "subjects", "sites", "scans", "reviews", "cases", "raters", "readings", "annotations", "revisions"),
    *("assessments", "overlays", "measurements", "frozen_reports", "jobs", "events"),
    *("frame_tags", "measurement_drafts"),
}
LEFT_OUT = {
    **dict.fromkeys(["installation", "workers", "throttles"], "the server's own"),
    "users": "people's accounts",
    "coordinators": "people's accounts",
    "exposures": "people's accounts; each revision says whether it was drawn blind",
    "credentials": "secrets",
    "links": "secrets",
    "drops": "uploads that are over",
    "scan_names": "hashed with this server's key",
    "models": "a maker lends a model to one server; its answers are archived",
    "model_measurements": "they go with their models",
    "sub_studies": "it ties two studies, and an archive holds one",
    "trainings": "they go with their models",
    "training_runs": "they go with their models",
}
# Columns that can name people, and what stands in for each.
STAND_INS: dict[Any, ColumnElement[Any]] = {
    tables.Rater.__table__.c.name: case((tables.Rater.kind == "device", tables.Rater.name), else_=tables.Rater.code),
    tables.Rater.__table__.c.email: null(),
    tables.Event.__table__.c.detail: literal(""),
    tables.Study.__table__.c.feedback_at: null(),  # It was released to people who have no account there.
}


def archived_tables() -> list[Table]:
    """Each after those that it refers to."""
    return [table for table in Base.metadata.sorted_tables if table.name in ARCHIVED]


def parent_of(column: Column[Any]) -> Column[Any] | None:
    return next((key.column for key in column.foreign_keys), None)


def points_outside(column: Column[Any]) -> bool:
    return (parent := parent_of(column)) is not None and parent.table.name not in ARCHIVED


def as_archived(column: Column[Any]) -> ColumnElement[Any]:
    if points_outside(column):
        return null().label(column.name)
    return STAND_INS[column].label(column.name) if column in STAND_INS else column


def tie_of(table: Table) -> Column[Any]:
    """The column that makes a row its study's, directly or through another table."""
    if "study_id" in table.c:
        return table.c.study_id
    if table.name == "studies":
        return table.c.id
    for column in table.c:
        if parent_of(column) is not None and not column.nullable and not points_outside(column):
            return column
    raise TypeError(f"Nothing ties a row of {table.name} to its study")


def of_study(table: Table, study_id: str) -> ColumnElement[bool]:
    parent = parent_of(tie := tie_of(table))
    if parent is None or parent.table.name == "studies":
        return tie == study_id
    return tie.in_(select(parent).where(of_study(parent.table, study_id)))
