from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Unpack

from dashboards.parts.columns import Column, columns_of, needed_by
from dashboards.parts.dates import Dates
from dashboards.parts.filters import is_
from dashboards.parts.state import Order, State
from dashboards.parts.tables import MAX_CSV_ROWS, Table, TableOptions, Window
from raah.stats.catalog import MAX_ROWS
from raah.stats.parse import MAX_VALUES
from raah.stats.query import Match, Row
from raah.stats.values import values_containing


class Breakdown(Table):
    """Metrics by one dimension. A click on a row filters the page, unless the dimension's Column has a link.

    `metrics` choose the rows, `sorted_by` the first unless another is named. Those `beside` are then asked for these
    rows alone, which is much cheaper.
    `extend(state, rows)` may add keys to the rows, for `beside` columns that are no metrics.
    `within` is a second dimension that tells equal names apart, as the country does for cities.
    """

    def __init__(
        self,
        state: State,
        dimension: str | Column,
        metrics: Sequence[str | Column],
        *,
        beside: Sequence[str | Column] = (),
        extend: Callable[[State, list[Row]], None] | None = None,
        within: str = "",
        sorted_by: str = "",
        id: str = "",
        compare: bool = False,
        **options: Unpack[TableOptions],
    ) -> None:
        (name,) = columns_of([dimension])
        outer = columns_of([within] if within else [])
        self.dimensions = [column.key for column in (name, *outer)]
        self.leading = columns_of(metrics)
        self.beside = columns_of(beside)
        self.extend = extend
        self.compare = compare
        name = replace(name, link=name.link or (lambda row: state.filtered(*self.filters_of(row))))
        options.setdefault("limit", 50 if options.get("full") else 9)
        options.setdefault("bar", self.leading[0].key)
        super().__init__(state, id or name.key, [name, *outer, *self.leading, *self.beside], **options)
        self.sorted_by = sorted_by or self.leading[0].key

    def filters_of(self, row: Row) -> list[Match]:
        return [is_(dimension, row[dimension]) for dimension in self.dimensions]

    def fetch(self, window: Window) -> list[Row]:
        if any(column.key == window.sort and not column.is_metric for column in self.beside):
            # No query can sort by what `extend` adds.
            return window.of(self.fetch(replace(window, sort="", offset=0, limit=MAX_CSV_ROWS)))
        state = searched(self.state, self.dimensions[0], window.search)
        beside = [column for column in self.beside if column.is_metric]
        if not window.sort:
            window = replace(window, sort=self.sorted_by, descending=True)
        first = needed_by(self.leading + [column for column in beside if column.key == window.sort])
        rows = self._ranked(state, first, window)
        if rest := [metric for metric in needed_by(beside) if metric not in first]:
            rows = [
                other | row for row, other in zip(rows, rows_beside(state, self.dimensions, rows, rest), strict=True)
            ]
        if self.extend and rows:
            self.extend(state, rows)
        return rows

    def _ranked(self, state: State, metrics: list[str], window: Window) -> list[Row]:
        order: Order = [(window.sort, "desc" if window.descending else "asc")]
        ask = partial(state.rows, metrics, self.dimensions, order_by=order)
        column = next(column for column in self.columns if column.key == window.sort)
        if not column.samples:
            return ask(limit=window.limit, offset=window.offset)
        # Rows with a handful of samples hold every extreme, and would bury those that matter.
        rows = ask(limit=max(MAX_ROWS, window.offset + window.limit))
        rows.sort(key=lambda row: (row[column.key] is None, column.has_few(row)))
        return rows[window.offset : window.offset + window.limit]

    def earlier_rows(self, rows: list[Row]) -> list[Row | None]:
        if not (self.compare and self.state.earlier):
            return super().earlier_rows(rows)
        return [*rows_beside(self.state, self.dimensions, rows, needed_by(self.leading[:1]), self.state.earlier)]


def searched(state: State, dimension: str, text: str) -> State:
    """Narrowed to the values whose shown names hold a text."""
    if codes := text and values_containing(dimension, text):
        return state.narrowed(Match(dimension, "is", tuple(codes)))
    return state.narrowed(Match(dimension, "contains", (text,))) if text else state


def rows_beside(
    state: State, dimensions: list[str], rows: list[Row], metrics: list[str], dates: Dates | None = None
) -> list[Row]:
    """More metrics for each of `rows`, in their order."""
    if not rows:
        return []
    values = tuple({row[dimensions[0]]: None for row in rows})
    if len(values) <= MAX_VALUES:
        state = state.narrowed(Match(dimensions[0], "is", values))
    key = itemgetter(*dimensions)
    found = {key(row): row for row in state.rows(metrics, dimensions, limit=10 * MAX_CSV_ROWS, dates=dates)}
    nothing = nothing_found(state, metrics)
    return [found.get(key(row), nothing) for row in rows]


def nothing_found(state: State, metrics: list[str]) -> Row:
    return {metric: 0 if state.answers(metric) and Column.of(metric).unit == "count" else None for metric in metrics}
