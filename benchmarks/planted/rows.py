"""Columns in numpy, and the quick way from them into the store."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from raah.days import date_of
from raah.projects.models import Project
from raah.store import connection, ledger
from raah.store.table import Table

DAY_MS = 86_400_000
HOUR_MS = 3_600_000


@dataclass(frozen=True)
class Texts:
    """A column of texts, as places in a list."""

    names: list[str]
    codes: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Texts":
        return Texts(self.names, self.codes[rows])

    def where(self, name: str) -> np.ndarray:
        return np.array([one == name for one in self.names])[self.codes]


Columns = dict[str, Any]  # each a Texts or an array


def pick(columns: Columns, rows: np.ndarray) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def choose(rng: np.random.Generator, weights: np.ndarray) -> np.ndarray:
    """One place for each row of weights."""
    reached = np.cumsum(weights, axis=1)
    return (rng.random(len(weights))[:, None] * reached[:, -1:] > reached).sum(axis=1)


def zipf(count: int, skew: float) -> np.ndarray:
    weights = np.arange(1, count + 1) ** -skew
    return weights / weights.sum()


def store(project: Project, table: Table, columns: Columns, **formulas: str) -> None:
    """Inserts those columns that the table has. A NaN is an unknown; the project's days must be UTC's."""
    columns = {name: column for name, column in columns.items() if name in table.columns}
    if not len(columns["time"]):
        return
    arrays = {name: column.codes if isinstance(column, Texts) else column for name, column in columns.items()}
    kinds = {name: "f8" if array.dtype.kind == "f" else "i8" for name, array in arrays.items()}
    block = np.rec.fromarrays(list(arrays.values()), list(kinds.items()))
    staged = ", ".join(f"in_{name} {'Float64' if kind == 'f8' else 'Int64'}" for name, kind in kinds.items())
    texts = {name: column.names for name, column in columns.items() if isinstance(column, Texts)}
    values = {
        "project": str(project.pk),
        "day": f"toDate(intDiv(in_time, {DAY_MS}), 'UTC')",
        **{name: f"ifNotFinite(in_{name}, NULL)" if kind == "f8" else f"in_{name}" for name, kind in kinds.items()},
        **{name: f"{{{name}:Array(String)}}[in_{name} + 1]" for name in texts},
        **formulas,
    }
    days = np.unique(columns["time"] // DAY_MS)
    ledger.open_days((project.pk, table.name, date_of(int(day))) for day in days)
    with connection.work_client() as client:
        client.command(f"CREATE OR REPLACE TABLE staged ({staged}) ENGINE = Memory")
        client.raw_insert("staged", None, block.tobytes(), fmt="RowBinary")
        client.command(
            f"INSERT INTO {table.name} ({', '.join(values)}) SELECT {', '.join(values.values())} FROM staged", texts
        )
        client.command("DROP TABLE staged SYNC")
