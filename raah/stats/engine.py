"""Answers a Query."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from raah.stats import catalog, dimensions, metrics
from raah.stats.planner import Plan
from raah.stats.query import Query, Result, Row
from raah.stats.scope import Scope, shown
from raah.stats.statement import parts_of, rank, statement
from raah.stats.timeline import Bucket

DEFAULT_LIMIT = 100

# A short read takes less time than starting a thread, filtering in steps, or searching the index in wide strides.
_PLAINLY = "max_threads = 1, enable_multiple_prewhere_read_steps = 0, merge_tree_coarse_index_granularity = 2"
# A filter on a text tests each of the column's distinct values once for every block.
_LARGE_BLOCKS = "max_block_size = 262144, preferred_block_size_bytes = 4000000"


def run(query: Query) -> Result:
    query = replace(
        query, metrics=tuple(dict.fromkeys(query.metrics)), dimensions=tuple(dict.fromkeys(query.dimensions))
    )
    catalog.check(query)
    scope, parts = Scope(query.project, query.period), parts_of(query)
    plan = Plan(scope, parts)
    unit = dimensions.find(query.dimensions[0]).time_unit if len(query.dimensions) == 1 else ""
    buckets = scope.span.buckets(unit) if unit else []  # It refuses too many, before any row is read.
    sql = statement(query, parts, plan.reads, keep_empty_rows=bool(unit)) if plan.reads else ""
    order = _sorting(query, scope, plan) if query.dimensions and not unit else ""
    tuning = _PLAINLY if all(read.short for read in plan.reads) else _LARGE_BLOCKS
    found = scope.fetch(f"{sql} {order} SETTINGS {tuning}") if sql else []
    if unit:
        found = _series(query, buckets, found)
    elif not query.dimensions:
        found = (found or [_nothing(query)])[query.offset :]
    return Result(_rows(query, scope, found), sorted(plan.omitted_days))


def _nothing(query: Query) -> tuple[int | None, ...]:
    return tuple(metrics.find(name).without_data for name in query.metrics)


def _order(query: Query) -> list[tuple[int, bool]]:
    """Positions in a row to sort by, each with whether it descends. The dimensions settle ties."""
    names = [*query.dimensions, *query.metrics]
    times = [(name, "asc") for name in query.dimensions if dimensions.find(name).time_unit]
    asked: Sequence[tuple[str, str]] = query.order_by or [*times, (query.metrics[0], "desc")]
    order = {names.index(name): direction == "desc" for name, direction in asked}
    return [*order.items(), *((index, False) for index in range(len(query.dimensions)) if index not in order)]


def _sorting(query: Query, scope: Scope, plan: Plan) -> str:
    ranks = [rank(name, plan.reads) for name in (*query.dimensions, *query.metrics)]
    order = ", ".join(f"{ranks[at] or at + 1} {'DESC' if descends else 'ASC'}" for at, descends in _order(query))
    limit, offset = scope.bind(query.limit or DEFAULT_LIMIT, "UInt32"), scope.bind(query.offset, "UInt32")
    return f"ORDER BY {order} LIMIT {limit} OFFSET {offset}"


def _series(query: Query, buckets: list[Bucket], found: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
    """Every bucket of time, with or without data."""
    nothing = _nothing(query)
    by_bucket: dict[Any, Sequence[Any]] = {bucket: (bucket, *nothing) for bucket in buckets}
    by_bucket |= {row[0]: row for row in found}
    rows = list(by_bucket.values())
    for index, descends in reversed(_order(query)):
        known = sorted((row for row in rows if row[index] is not None), key=lambda row: row[index], reverse=descends)
        rows = known + [row for row in rows if row[index] is None]
    return rows[query.offset :][: query.limit]


def _rows(query: Query, scope: Scope, found: Sequence[Sequence[Any]]) -> list[Row]:
    names = [*query.dimensions, *query.metrics]
    rows = [dict(zip(names, row, strict=True)) for row in found]
    for name in query.dimensions:
        is_time = dimensions.find(name).time_unit
        for row in rows:
            row[name] = scope.span.label(row[name]) if is_time else shown(name, row[name])
    for row in rows if "revenue" in query.metrics else ():
        if isinstance(row["revenue"], Decimal):
            row["revenue"] = float(row["revenue"])
    return rows
