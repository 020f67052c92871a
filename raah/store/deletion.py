"""Removes rows from the disk."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date

from raah.store.connection import Parameters, execute, select, work_client
from raah.store.memory import MEMORY
from raah.store.replication import catch_up
from raah.store.schema import PROJECT_TABLES
from raah.store.table import Table
from raah.store.tables import ACTIONS, EVENT_TABLES

# A replicated table keeps each deletion's text in one Keeper node, of at most 1 MB.
IDS_AT_ONCE = 30_000


def delete_rows(table: Table, condition: str, parameters: Parameters) -> None:
    """Rewrites the months that hold matching rows, and returns when that is done."""
    catch_up(table)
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


def delete_days(table: Table, days: Collection[tuple[int, date]]) -> None:
    """Removes whole days, each given with its project."""
    if days:
        delete_rows(table, f"(project, day) IN {[(int(project), day.isoformat()) for project, day in days]}", {})


def days_before(table: Table, project: int, first_kept: date) -> dict[date, int]:
    """The earlier days that still have rows, with their number."""
    found = select(
        f"SELECT day, count() FROM {table.name} WHERE project = {{key:UInt32}} AND day < {{kept:Date}} GROUP BY day",
        {"key": project, "kept": first_kept},
    )
    return {row[0]: row[1] for row in found}


def delete_visits(project: int, first: date, last: date, visits: Sequence[int]) -> None:
    """Removes all rows of some visits. Their actions go last, since those are what finds a visit again."""
    # The ids are written out: a server takes only 128 KiB in one parameter.
    condition = (
        f"project = {{project:UInt32}} AND day BETWEEN {{first:Date}} AND {{last:Date}} AND visit IN {_ids(visits)}"
    )
    for table in sorted(EVENT_TABLES, key=lambda table: table is ACTIONS) if visits else ():
        delete_rows(table, condition, {"project": project, "first": first, "last": last})


def forget_conditions() -> None:
    """ClickHouse keeps the text of each finished deletion, which may name the very thing that was erased."""
    execute("KILL MUTATION WHERE database = currentDatabase() AND is_done")


def latest_states(project: int) -> Iterator[tuple[int, int, bytes]]:
    """What the writer remembers of a project's live traffic: each key with its latest batch and state."""
    catch_up(MEMORY)
    sql = (
        f"SELECT key, max(batch), argMax(state, batch) FROM {MEMORY.name} "
        "WHERE origin = 0 AND project = {project:UInt32} GROUP BY key"
    )
    with (
        work_client() as client,
        client.query_rows_stream(sql, {"project": project}, query_formats={"String": "bytes"}) as rows,
    ):
        yield from rows


def delete_states(keys: Sequence[int], before_batch: int) -> None:
    for start in range(0, len(keys), IDS_AT_ONCE):
        listed = _ids(keys[start : start + IDS_AT_ONCE])
        delete_rows(MEMORY, f"origin = 0 AND batch < {{batch:UInt64}} AND key IN {listed}", {"batch": before_batch})


def _ids(numbers: Sequence[int]) -> str:
    return f"({', '.join(str(int(number)) for number in numbers)})"
