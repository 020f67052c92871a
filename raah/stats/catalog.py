"""Which metrics, dimensions and filters go together."""

from collections.abc import Iterable

from raah.stats import dimensions, metrics
from raah.stats.query import Filter, InvalidQuery, Match, Query

MAX_METRICS = 50
MAX_DIMENSIONS = 8
MAX_ROWS = 10_000
MAX_OFFSET = 10_000_000


def supports(metric: str, dimension: str) -> bool:
    return metrics.find(metric).family.group in dimensions.find(dimension).groups


def pinned(filters: Iterable[Filter]) -> set[str]:
    """The dimensions that the filters hold to a single value."""
    return {
        one.dimension for one in filters if isinstance(one, Match) and one.operator == "is" and len(one.values) == 1
    }


def check(query: Query) -> None:
    """Raises InvalidQuery unless the query can be answered."""
    _check_sizes(query)
    filtered = [one.dimension for one in query.filters if isinstance(one, Match)]
    for metric in query.metrics:
        metrics.find(metric)
        for dimension in (*query.dimensions, *filtered):
            if not supports(metric, dimension):
                raise InvalidQuery(f"The metric {metric} has no dimension {dimension}.")
    if sum(bool(dimensions.find(name).time_unit) for name in query.dimensions) > 1:
        raise InvalidQuery("A query can have only one time dimension.")
    if "revenue" in query.metrics and "currency" not in {*query.dimensions, *pinned(query.filters)}:
        raise InvalidQuery("revenue needs currency as a dimension, or a filter for one currency.")
    for name, _ in query.order_by:
        if name not in (*query.metrics, *query.dimensions):
            raise InvalidQuery(f"order_by names {name[:100]!r}, which is not among the query's metrics or dimensions.")


def _check_sizes(query: Query) -> None:
    if not 0 < len(query.metrics) <= MAX_METRICS:
        raise InvalidQuery(f"A query needs 1 to {MAX_METRICS} metrics.")
    if len(query.dimensions) > MAX_DIMENSIONS:
        raise InvalidQuery(f"A query can have at most {MAX_DIMENSIONS} dimensions.")
    if query.limit is not None and not 0 < query.limit <= MAX_ROWS:
        raise InvalidQuery(f"limit must be from 1 to {MAX_ROWS}.")
    if not 0 <= query.offset <= MAX_OFFSET:
        raise InvalidQuery(f"offset must be from 0 to {MAX_OFFSET}.")
