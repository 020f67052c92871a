"""Creates the tables, and brings those of an earlier release up to date."""

from collections.abc import Sequence

from raah.errors import RaahError
from raah.store.connection import execute, select
from raah.store.groupings import SUMMARY_TABLES
from raah.store.memory import MEMORY
from raah.store.table import Table
from raah.store.tables import EVENT_TABLES

VERSIONS = Table("format_versions", {"version": "UInt32"}, order_by="version", partition_by="tuple()")
PROJECT_TABLES = (*EVENT_TABLES, *SUMMARY_TABLES.values(), MEMORY)

# The statements that lead from format 1 to 2, from 2 to 3, and so on. An interrupted step is run again from its
# start, and a new table is created in its latest form first, so each must be safe to repeat (IF NOT EXISTS).
UPGRADES: Sequence[Sequence[str]] = ()


class NewerFormat(RaahError):
    code = "newer_format"


def migrate() -> None:
    replicated = select("SELECT engine FROM system.databases WHERE name = currentDatabase()")[0][0] == "Replicated"
    execute(VERSIONS.create_statement(replicated))
    found, latest = select(f"SELECT max(version) FROM {VERSIONS.name}")[0][0], len(UPGRADES) + 1
    if found > latest:
        raise NewerFormat(f"The events are stored in format {found}, and this Raah knows only {latest}. Upgrade it.")
    if found == latest:
        return
    for table in PROJECT_TABLES:
        execute(table.create_statement(replicated))
    for version in range(found + 1, latest + 1) if found else [latest]:
        for statement in UPGRADES[version - 2] if found else ():
            execute(statement)
        VERSIONS.insert([(version,)])
