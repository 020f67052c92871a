"""A table's declaration, and the statements that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from django.conf import settings

from raah.store.connection import insert_lines

_SETTINGS = {
    "fsync_after_insert": 1,
    "fsync_part_directory": 1,
    # Merged-away parts may go early, since the part that replaces them is synced too.
    "min_rows_to_fsync_after_merge": 1,
    "old_parts_lifetime": 30,
}
_encode_rows = msgspec.json.Encoder().encode_lines
# ClickHouse's codes for values that it cannot parse, convert or hold
_BAD_DATA_CODES = {6, 25, 26, 27, 38, 41, 53, 69, 70, 72, 117, 130, 131, 321, 349, 407, 467}


class RowsRefused(Exception):
    """ClickHouse will never take these rows, however often it is asked."""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: Mapping[str, str]  # name → type, in the order of an inserted row
    order_by: str
    partition_by: str = "toYYYYMM(day)"
    codecs: Mapping[str, str] = field(default_factory=dict)
    # Of rows with the same sorting key, only that with the largest value in this column counts.
    version: str = ""
    ttl: str = ""
    settings: Mapping[str, int] = field(default_factory=dict)

    @property
    def readable(self) -> str:
        """The table as a FROM clause names it."""
        return f"{self.name} FINAL" if self.version else self.name

    def create_statement(self, replicated: bool = False) -> str:
        columns = ",\n".join(
            f"  `{name}` {kind} CODEC({self.codecs.get(name, 'ZSTD(1)')})" for name, kind in self.columns.items()
        )
        engine = f"ReplacingMergeTree({self.version})" if self.version else "MergeTree"
        # Tokens that are remembered. On a server, other writers go on inserting while one is stalled.
        tokens = 10_000 if settings.RAAH_CLICKHOUSE_URL else 1000
        window = {} if replicated else {"non_replicated_deduplication_window": tokens}
        options = ", ".join(f"{name} = {value}" for name, value in {**_SETTINGS, **window, **self.settings}.items())
        return (
            f"CREATE TABLE IF NOT EXISTS {self.name} (\n{columns}\n) "
            f"ENGINE = {'Replicated' * replicated}{engine} "
            f"PARTITION BY {self.partition_by} ORDER BY ({self.order_by}) "
            f"{f'TTL {self.ttl} ' if self.ttl else ''}SETTINGS {options}"
        )

    def insert(self, rows: Sequence[Sequence[Any]], token: str = "") -> None:
        """Stores rows. Repeating a call with the same rows and token stores nothing more."""
        # ClickHouse parses the text outside the interpreter's lock, which ingest needs.
        text = _encode_rows(rows)
        try:
            insert_lines(self.name, self.columns, text, deduplication(token))
        except Exception as error:
            if getattr(error, "code", None) in _BAD_DATA_CODES:
                raise RowsRefused(str(error)) from error
            raise


def deduplication(token: str) -> dict[str, Any]:
    return {"deduplicate_insert": "enable", "insert_deduplication_token": token} if token else {}
