"""Which rows are a study's. It follows the foreign keys, so a new table needs nothing here."""

from sqlalchemy import ColumnElement, Table, select


def of_study(table: Table, study_id: str) -> ColumnElement[bool] | None:
    """None for a table whose rows belong to no study."""
    if table.name == "studies":
        return table.c.id == study_id
    if "study_id" in table.c:
        return table.c.study_id == study_id
    for column in table.c:
        for key in column.foreign_keys if not column.nullable else ():
            if (theirs := of_study(key.column.table, study_id)) is not None:
                return column.in_(select(key.column).where(theirs))
    return None
