"""How far visits get through a list of steps, and what they met on the way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from raah.projects.models import Project
from raah.stats.catalog import MAX_ROWS
from raah.stats.families import FAULTS, NETWORK, TRAFFIC, VITAL_FAMILIES
from raah.stats.naming import HASH, values_of
from raah.stats.parse import parse_filter
from raah.stats.query import Filter, InvalidQuery, Period, Result, Row
from raah.stats.scope import Scope, shown
from raah.stats.sequences import ORDER, matching_actions, sealed_days
from raah.store.measures import FAILED
from raah.store.tables import VISIT_COLUMNS

MIN_STEPS, MAX_STEPS = 2, 8
VISIT_DIMENSIONS = (*VISIT_COLUMNS, "exit_page")
COMPARED_VITALS = ("lcp", "inp", "cls")
# About this many of the visits that enter a funnel stand for all of them in `experience`.
SAMPLED_VISITS = 50_000

_NEVER = 2**64 - 1


@dataclass(frozen=True)
class FunnelQuery:
    project: Project
    period: Period
    steps: Sequence[Filter]
    filters: Sequence[Filter] = ()


def parse_steps(raw: Any) -> list[Filter]:
    if not isinstance(raw, list) or not MIN_STEPS <= len(raw) <= MAX_STEPS:
        raise InvalidQuery(f"steps must be a list of {MIN_STEPS} to {MAX_STEPS} filters.")
    return [parse_filter(step) for step in raw]


def count(query: FunnelQuery, dimension: str | None = None) -> Result:
    """In each row, `visits` lists how many reached each step."""
    if dimension is not None and dimension not in VISIT_DIMENSIONS:
        raise InvalidQuery(
            f"A funnel cannot be split by {dimension[:100]!r}. Use one of {', '.join(VISIT_DIMENSIONS)}."
        )
    scope, using = Scope(query.project, query.period), [dimension] if dimension else []
    key = HASH.format(scope.dimension(TRAFFIC, dimension)) if dimension else "0"
    reached = ", ".join(f"countIf(made > {step})" for step in range(len(query.steps)))
    found = scope.fetch(f"""
        SELECT part, {reached} FROM (
            SELECT any({key}) AS part, {_actions(scope, query.steps)},
                arrayFold((n, one) -> n + bitTest(bitAnd(one, 255), n), arraySort(actions), toUInt64(0)) AS made
            FROM {matching_actions(scope, query.filters, query.steps, using)} GROUP BY visit
        ) WHERE made > 0 GROUP BY part ORDER BY 2 DESC, 1 LIMIT {MAX_ROWS}""")
    if dimension:
        names = values_of(query.project, query.period, dimension, [row[0] for row in found])
        parts = sorted(((names[part], visits) for part, *visits in found), key=lambda part: (-part[1][0], part[0]))
        rows = [{dimension: shown(dimension, name), "visits": visits} for name, visits in parts]
    else:
        rows = [{"visits": list(found[0][1:]) if found else [0] * len(query.steps)}]
    return Result(rows, sealed_days(scope))


def experience(query: FunnelQuery, entered: int) -> list[Row]:
    """For each `step` but the last, a row for the visits that `went_on` and one for those that left there.

    Each is measured on the page view at that step alone: over whole visits, those who stay longer meet more faults.
    `entered` is the number of visits at the first step, which decides how many are sampled.
    """
    scope, steps = Scope(query.project, query.period), range(len(query.steps) - 1)
    sample = scope.sample(SAMPLED_VISITS / max(entered, 1))
    stops = ", ".join(f"({step}, at{step}, at{step + 1} != {_NEVER})" for step in steps)
    at_steps = f"""
        SELECT visit, views[indexOf(actions, stop.2)] AS view, stop.1 AS step, stop.3 AS went_on FROM (
            SELECT visit, groupArray(view) AS views, {_progress(scope, query.steps)}
            FROM {matching_actions(scope, query.filters, query.steps)} AND {sample} GROUP BY visit
        ) ARRAY JOIN [{stops}] AS stop WHERE stop.2 != {_NEVER}"""
    vitals, no_vitals = ", ".join(COMPARED_VITALS), ", ".join("NULL" for _ in COMPARED_VITALS)
    met = f"""
        SELECT visit, view, {vitals}, false AS failure, false AS error
        FROM {scope.rows(VITAL_FAMILIES["lcp"])} AND {sample}
        UNION ALL SELECT visit, view, {no_vitals}, true, false FROM {scope.rows(NETWORK)} AND {sample} AND {FAILED}
        UNION ALL SELECT visit, view, {no_vitals}, false, true FROM {scope.rows(FAULTS)} AND {sample}"""
    figures = {
        "visits": "uniqExact(visit)",
        "failed_requests": "100 * uniqExactIf(visit, failure) / uniqExact(visit)",
        "met_errors": "100 * uniqExactIf(visit, error) / uniqExact(visit)",
    }
    for vital in COMPARED_VITALS:
        figures |= {f"{vital}_p75": f"quantileBFloat16(0.75)({vital})", f"{vital}_samples": f"count({vital})"}
    found = scope.fetch(f"""
        SELECT step, went_on, {", ".join(figures.values())}
        FROM ({met}) AS met RIGHT JOIN ({at_steps}) AS at_steps USING (visit, view)
        GROUP BY step, went_on ORDER BY step, went_on""")
    return [dict(zip(["step", "went_on", *figures], row, strict=True)) for row in found]


def _actions(scope: Scope, steps: Sequence[Filter]) -> str:
    """Selects one visit's `actions`: numbers that sort in order, with a low bit for each step that one could make."""
    bits: Counter[str] = Counter()
    for place, step in enumerate(steps):
        bits[scope.action(step)] += 1 << place
    makes = " + ".join(f"{mask} * toUInt8({test})" for test, mask in bits.items())
    return f"groupArray(bitOr({ORDER}, toUInt64({makes}))) AS actions"


def _progress(scope: Scope, steps: Sequence[Filter]) -> str:
    """Selects, for one visit, its `actions` and as `atN` the first that makes step N after the step before."""
    columns = [_actions(scope, steps)]
    for place in range(len(steps)):
        in_turn = f" AND one > at{place - 1}" if place else ""
        columns.append(f"arrayMin(one -> if(bitTest(one, {place}){in_turn}, one, {_NEVER}), actions) AS at{place}")
    return ", ".join(columns)
