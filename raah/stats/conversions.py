"""Many goals at once, and the properties of events."""

from collections.abc import Sequence
from datetime import date

from raah.projects.models import Project
from raah.stats import engine
from raah.stats.catalog import MAX_ROWS
from raah.stats.families import TRAFFIC
from raah.stats.query import Filter, Match, Period, Query, Result, Row
from raah.stats.scope import Scope
from raah.stats.sequences import matching_actions, sealed_days
from raah.stats.values import percent
from raah.store.tables import VISITOR

COUNTS = ("visitors", "visits")


def count_goals(project: Project, period: Period, goals: Sequence[Match], filters: Sequence[Filter] = ()) -> Result:
    """The `visitors` and `visits` that met each goal, and their `rate` among all visits, in the goals' order.

    Goals that name one page or event are asked for together, where summaries can answer. Patterns share one raw read.
    """
    found: dict[Match, Row] = {}
    omitted: dict[Match, list[date]] = {}
    exact = [goal for goal in goals if goal.operator == "is" and len(goal.values) == 1]
    for dimension in {goal.dimension for goal in exact}:
        named = Match(dimension, "is", tuple(goal.values[0] for goal in exact if goal.dimension == dimension))
        result = engine.run(Query(project, period, COUNTS, [dimension], [*filters, named], limit=MAX_ROWS))
        found |= {Match(dimension, "is", (row.pop(dimension),)): row for row in result.rows}
        omitted |= {goal: result.omitted_days for goal in exact if goal.dimension == dimension}
    if patterns := [goal for goal in goals if goal not in exact]:
        scope = Scope(project, period)
        tests = [scope.action(goal) for goal in patterns]
        counts = ", ".join(
            f"[uniqExactIf({VISITOR}, {test}), uniqExactIf(visit, {test})] AS g{at}" for at, test in enumerate(tests)
        )
        by_day = f"SELECT {counts} FROM {matching_actions(scope, filters, patterns)} GROUP BY day"
        (totals,) = scope.fetch(
            f"SELECT {', '.join(f'[sum(g{at}[1]), sum(g{at}[2])]' for at in range(len(tests)))} FROM ({by_day})"
        )
        found |= {goal: dict(zip(COUNTS, pair, strict=True)) for goal, pair in zip(patterns, totals, strict=True)}
        omitted |= dict.fromkeys(patterns, sealed_days(scope))
    daily = engine.run(Query(project, period, ["visits"], ["time:day"], filters)).rows
    rows = []
    for goal in goals:
        # A day whose conversions are left out offers no chance of one.
        left_out = {day.isoformat() for day in omitted[goal]}
        chances = sum(day["visits"] or 0 for day in daily if day["time:day"] not in left_out)
        row = found.get(goal, dict.fromkeys(COUNTS, 0))
        rows.append(row | {"rate": percent(row["visits"], chances)})
    return Result(rows, sorted(set().union(*omitted.values())))


def property_names(project: Project, period: Period, filters: Sequence[Filter], limit: int = 30) -> list[str]:
    """Those that the matching custom events carry, the commonest first."""
    scope = Scope(project, period)
    found = scope.fetch(f"""
        SELECT arrayJoin(mapKeys(props)) AS name FROM {scope.rows(TRAFFIC, filters, ["event"])}
        GROUP BY name HAVING name != '' ORDER BY count() DESC, name LIMIT {scope.bind(limit, "UInt32")}""")
    return [name for (name,) in found]
