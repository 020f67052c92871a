"""Removes rows from the disk."""

from raah.store.connection import Parameters, execute, select
from raah.store.schema import PROJECT_TABLES
from raah.store.table import Table
from raah.store.tables import EVENT_TABLES


def delete_rows(table: Table, condition: str, parameters: Parameters) -> None:
    """Rewrites the months that hold matching rows, and returns when that is done."""
    for (partition,) in select(f"SELECT DISTINCT _partition_id FROM {table.name} WHERE {condition}", parameters):
        execute(f"ALTER TABLE {table.name} DELETE IN PARTITION ID '{partition}' WHERE {condition}", parameters)


def delete_project_rows(project: int) -> None:
    for table in PROJECT_TABLES:
        delete_rows(table, "project = {project:UInt32}", {"project": project})


def delete_origin_rows(project: int, origin: int) -> None:
    for table in EVENT_TABLES:
        delete_rows(
            table, "project = {project:UInt32} AND origin = {origin:UInt32}", {"project": project, "origin": origin}
        )


def stored_projects() -> set[int]:
    return {row[0] for table in EVENT_TABLES for row in select(f"SELECT DISTINCT project FROM {table.name}")}
