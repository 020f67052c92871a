"""How much the event store holds."""

from typing import NamedTuple

from raah.store.connection import report


class Usage(NamedTuple):
    table: str
    rows: int
    bytes: int
    parts: int


def by_table() -> list[Usage]:
    found = report(
        "SELECT table, sum(rows), sum(bytes_on_disk), count() FROM system.parts "
        "WHERE database = currentDatabase() AND active GROUP BY table ORDER BY table"
    )
    return list(map(Usage._make, found))
