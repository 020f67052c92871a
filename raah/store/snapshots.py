"""Copies the whole event store out and in again, the same way for the embedded engine and for a server."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from raah.store import pairing, schema
from raah.store.connection import execute, select, work_client
from raah.store.replication import catch_up, is_replicated
from raah.store.slices import Slice, slices
from raah.store.table import Table
from raah.store.torn_parts import checked_insert

FORMAT = "Native"
_PREFIX = "snapshot_"


@contextmanager
def snapshot() -> Iterator[dict[Table, Table]]:
    """Each table's frozen twin. It is made of hard links, so it takes a moment and no room."""
    twins = {table: replace(table, name=f"{_PREFIX}{table.name}") for table in schema.PROJECT_TABLES}
    try:
        for table, twin in twins.items():
            _drop(twin.name)  # An interrupted backup leaves it behind.
            catch_up(table)
            execute(f"CREATE TABLE {twin.name} AS {table.name}")
            for (partition,) in select(f"SELECT DISTINCT _partition_id FROM {table.name}"):
                execute(f"ALTER TABLE {twin.name} ATTACH PARTITION ID '{partition}' FROM {table.name}")
        yield twins
    finally:
        for twin in twins.values():
            _drop(twin.name)


def worth_keeping(table: Table, projects: Sequence[int], hidden: Sequence[int]) -> Iterator[Slice]:
    """Leaves out the rows of deleted projects and of unfinished imports."""
    condition = f"project IN {[0, *map(int, projects)]}"
    if hidden and "origin" in table.columns:
        condition += f" AND origin NOT IN {list(map(int, hidden))}"
    return slices(table, condition, {})


def drop_all() -> None:
    for table in (*schema.PROJECT_TABLES, schema.VERSIONS, pairing.NAME):
        _drop(table.name)
        _drop(f"{_PREFIX}{table.name}")


def create(tables: Iterable[Table], version: int) -> None:
    """Makes tables as some release declared them. `schema.migrate` then brings them up to date."""
    for table in (*tables, schema.VERSIONS):
        execute(table.create_statement(is_replicated()))
    schema.VERSIONS.insert([(version,)])


def load(table: Table, blocks: Iterator[bytes]) -> None:
    with work_client() as client, checked_insert(client, table.name):
        client.raw_insert(table.name, list(table.columns), (block for block in blocks), fmt=FORMAT)


def count(table: Table) -> int:
    return int(select(f"SELECT count() FROM {table.readable}")[0][0])


def builds_in(summary: Table, project: int) -> set[int]:
    found = select(f"SELECT DISTINCT build FROM {summary.name} WHERE project = {{p:UInt32}}", {"p": project})
    return {row[0] for row in found}


def _drop(name: str) -> None:
    # A server otherwise refuses to drop a table of over 50 GB.
    execute(f"DROP TABLE IF EXISTS {name} SYNC SETTINGS max_table_size_to_drop = 0")
