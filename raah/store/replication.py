"""All that Raah does differently in a Replicated database, beside naming other engines."""

from functools import cache

from django.conf import settings

from raah.store.connection import execute, select
from raah.store.table import Table


@cache
def is_replicated() -> bool:
    engine = "SELECT engine FROM system.databases WHERE name = currentDatabase()"
    return bool(settings.RAAH_CLICKHOUSE_URL) and select(engine)[0][0] == "Replicated"


def catch_up(table: Table) -> None:
    """Call before a read that must see all earlier writes, which may have gone to another replica."""
    if is_replicated():
        execute(f"SYSTEM SYNC REPLICA {table.name} LIGHTWEIGHT")
