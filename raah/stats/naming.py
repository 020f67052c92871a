"""A value that is carried through a grouping by visit travels as its hash, since millions of texts are slow."""

from collections.abc import Collection
from typing import Any

from raah.projects.models import Project
from raah.stats.planner import Plan
from raah.stats.query import Period, Query
from raah.stats.scope import Scope
from raah.stats.statement import parts_of, statement

# The lowest bit is left free.
HASH = "bitShiftLeft(cityHash64({}), 1)"


def values_of(project: Project, period: Period, dimension: str, hashes: Collection[int]) -> dict[int, Any]:
    """The stored values of a dimension of actions that have these hashes. Summaries know them, so this is quick."""
    query, scope = Query(project, period, ["pageviews"], [dimension]), Scope(project, period)
    parts = parts_of(query)
    if not (hashes and (reads := Plan(scope, parts).reads)):
        return {}
    every = statement(query, parts, reads, keep_empty_rows=True)
    wanted = scope.bind(sorted(hashes), "Array(UInt64)")
    found = scope.fetch(f"SELECT {HASH.format('k0')} AS hash, k0 FROM ({every}) WHERE hash IN {wanted}")
    return {row[0]: row[1] for row in found}
