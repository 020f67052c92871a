"""When a goal's conversion rate has fallen: which of the costly factors became commoner, and so account for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from raah.projects.models import Project
from raah.stats.affected import count_visits
from raah.stats.impact.findings import Factor, Impact
from raah.stats.impact.study import BLOCKING_MS, SLOW_CALL_MS, Study
from raah.stats.query import Did, Filter, Match, Period
from raah.stats.sequences import sealed_days
from raah.stats.visits import Having

# In standard errors. Several factors are tried, so each must clear a higher bar than the fall.
_FALL_Z, _FACTOR_Z = 2, 3
_MIN_PART_OF_FALL = 0.1
_MAX_FACTORS = 5
# By kind, the dimension that names a factor, and the ways in which a visit can meet it
_MEETING = {
    "error": ("error_group", [Having("errors")]),
    "script": ("host", [Having("blocking_time", BLOCKING_MS)]),
    "endpoint": ("endpoint", [Having("duration_p95", SLOW_CALL_MS), Having("error_rate")]),
}


@dataclass(frozen=True)
class Growth:
    factor: Factor
    times: float | None  # as common as before; None if no visit met it then
    lost_conversions: int  # beyond those that it would have cost had it stayed as rare


@dataclass(frozen=True)
class Fall:
    rate_before: float  # in percent
    rate: float
    lost_conversions: int
    causes: list[Growth]  # the largest loss first


def fall(
    project: Project, period: Period, earlier: Period, goal: Filter, filters: Sequence[Filter], found: Impact
) -> Fall | None:
    """`found` is the impact in `period`.

    None unless the rate is lower than chance would make it, and both periods still have their raw rows.
    """
    now, before = (Study(project, one, goal, filters) for one in (period, earlier))
    if found.omitted_days or sealed_days(before.scope):
        return None
    visits, conversions = before.totals()
    if _z(conversions, visits, found.conversions, found.visits) < _FALL_Z:
        return None
    rate_before, rate = conversions / visits, found.conversions / found.visits
    lost = round((rate_before - rate) * found.visits)
    causes = []
    for factor in [one for one in found.factors if one.significant][:_MAX_FACTORS]:
        met, met_before = min(found.visits, _met(now, factor)), min(visits, _met(before, factor))
        if _z(met, found.visits, met_before, visits) >= _FACTOR_Z:
            as_before = (met_before / visits) / (met / found.visits)
            extra = round((factor.lost_conversions or 0) * (1 - as_before))
            if extra >= _MIN_PART_OF_FALL * lost:
                causes.append(Growth(factor, 1 / as_before if as_before else None, extra))
    return Fall(100 * rate_before, 100 * rate, lost, sorted(causes, key=lambda one: -one.lost_conversions))


def _met(study: Study, factor: Factor) -> int:
    dimension, ways = _MEETING.get(factor.factor, ("", [Having(f"{factor.factor}_p75")]))
    # Only actions have an exit page, so it selects the other tables' rows by their visit.
    filters = [Did(one) if isinstance(one, Match) and one.dimension == "exit_page" else one for one in study.filters]
    filters += [Match(dimension, "is", (factor.value,))] if dimension else []
    return sum(count_visits(study.project, study.period, filters, way) for way in ways)


def _z(some: int, of: int, others: int, among: int) -> float:
    """By how many standard errors the first share exceeds the second."""
    if not (of and among and 0 < some + others < of + among):
        return 0
    pooled = (some + others) / (of + among)
    return (some / of - others / among) / sqrt(pooled * (1 - pooled) * (1 / of + 1 / among))
