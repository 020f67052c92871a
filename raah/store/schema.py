"""Creates the tables, and brings those of an earlier release up to date."""

from collections.abc import Sequence

from raah.errors import RaahError
from raah.store.connection import execute, select
from raah.store.groupings import SUMMARY_TABLES
from raah.store.memory import MEMORY
from raah.store.replication import catch_up, is_replicated
from raah.store.table import Table
from raah.store.tables import EVENT_TABLES

VERSIONS = Table("format_versions", {"version": "UInt32"}, order_by="version", partition_by="tuple()")
PROJECT_TABLES = (*EVENT_TABLES, *SUMMARY_TABLES.values(), MEMORY)

# The statements that lead from format 1 to 2, from 2 to 3, and so on. An interrupted step is run again from its
# start, and a new table is created in its latest form first, so each must be safe to repeat (IF NOT EXISTS).
UPGRADES: Sequence[Sequence[str]] = (
    (
        *(
            f"ALTER TABLE {table} MODIFY COLUMN visit CODEC(Delta, LZ4HC(4))"
            for table in ("actions", "views", "requests", "blocking", "errors")
        ),
        *(
            f"ALTER TABLE actions_daily MODIFY COLUMN {column} CODEC(T64, ZSTD(1))"
            for column in [
                "build",
                "actions",
                "visitors",
                "visits",
                "pageviews",
                "events",
                "payments",
                "entries",
                "visit_ms",
            ]
        ),
        "ALTER TABLE actions_daily "
        "ADD COLUMN IF NOT EXISTS trailing_country LowCardinality(String) CODEC(ZSTD(1)) AFTER source, "
        "ADD COLUMN IF NOT EXISTS trailing_source LowCardinality(String) CODEC(ZSTD(1)) AFTER trailing_country, "
        "MODIFY ORDER BY (project, grouped_by, device, os, channel, browser, country, source, page, day, "
        "trailing_country, trailing_source)",
    ),
)


class NewerFormat(RaahError):
    code = "newer_format"


def latest_format() -> int:
    return len(UPGRADES) + 1


def refuse_newer(found: int) -> None:
    if found > latest_format():
        raise NewerFormat(
            f"The events are stored in format {found}, and this Raah knows only {latest_format()}. Upgrade Raah."
        )


def migrate() -> None:
    execute(VERSIONS.create_statement(is_replicated()))
    catch_up(VERSIONS)
    found = select(f"SELECT max(version) FROM {VERSIONS.name}")[0][0]
    refuse_newer(found)
    if found == latest_format():
        return
    for table in PROJECT_TABLES:
        execute(table.create_statement(is_replicated()))
    if not found:
        VERSIONS.insert([(latest_format(),)])
        return
    for version, statements in enumerate(UPGRADES[found - 1 :], found + 1):
        for statement in statements:
            execute(statement)
        VERSIONS.insert([(version,)])
