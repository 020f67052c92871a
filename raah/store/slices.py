"""Cuts a table into slices that are read one at a time, so that a copy of any size needs little memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import IO, cast

from raah.store.connection import Parameters, select, work_client
from raah.store.table import Table

SLICE_ROWS = 1_000_000
_SLICE_KEYS = 2000
# One thread leaves the other cores to ingest and to reports.
_SETTINGS = "max_threads = 1, prefer_column_name_to_alias = 1, format_csv_null_representation = ''"


@dataclass(frozen=True)
class Slice:
    source: str  # what follows FROM
    parameters: Parameters
    rows: int

    def copy(self, columns: str, fmt: str, out: IO[bytes]) -> None:
        sql = f"SELECT {columns} FROM {self.source} SETTINGS {_SETTINGS}"
        with work_client() as client, client.raw_stream(sql, dict(self.parameters), fmt=fmt) as stream:
            while block := cast(IO[bytes], stream).read(1 << 20):
                out.write(block)


def slices(table: Table, condition: str, parameters: Parameters) -> Iterator[Slice]:
    """Each lies in one partition and holds whole days of whole projects, so a very busy day is larger than the rest."""
    day = "toUInt16(day)" if "day" in table.columns else "0"
    found = select(
        f"SELECT _partition_id AS part, project, {day} AS number, count() FROM {table.readable} WHERE {condition} "
        "GROUP BY part, project, number ORDER BY part, number, project",
        parameters,
    )
    for partition, days in groupby(found, itemgetter(0)):
        for keys, rows in _packed([(project, number, count) for _, project, number, count in days]):
            chosen = f"(project, day) IN {keys}" if "day" in table.columns else f"project IN {[key[0] for key in keys]}"
            source = f"{table.readable} WHERE {condition} AND _partition_id = '{partition}' AND {chosen}"
            yield Slice(source, parameters, rows)


def _packed(days: list[tuple[int, int, int]]) -> Iterator[tuple[list[tuple[int, int]], int]]:
    keys: list[tuple[int, int]] = []
    total = 0
    for project, number, rows in days:
        if keys and (total + rows > SLICE_ROWS or len(keys) == _SLICE_KEYS):
            yield keys, total
            keys, total = [], 0
        keys.append((project, number))
        total += rows
    yield keys, total
