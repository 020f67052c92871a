"""How the samples behind a percentile are spread."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from raah.projects.models import Project
from raah.stats import catalog, metrics
from raah.stats.planner import Part, Plan
from raah.stats.query import Filter, Period, Query, Result
from raah.stats.scope import Scope

# A sketch tells only quantiles. Evenly spaced ones stand for equal shares of the samples.
QUANTILES = 500
_LEVELS = ", ".join(str((step + 0.5) / QUANTILES) for step in range(QUANTILES))


def histogram(
    project: Project, period: Period, filters: Sequence[Filter], metric: str, edges: Sequence[float]
) -> Result:
    """Rows of `above`, `up_to` and `share` (percent): one up to each edge, and one beyond. None without samples.

    `metric` is any percentile of the value, such as lcp_p75.
    """
    catalog.check(Query(project, period, [metric], (), filters))
    declared, scope = metrics.find(metric), Scope(project, period)
    plan = Plan(scope, [Part(declared.family, (), filters, {"sketch": declared.measures[0]})])
    values: list[float] = []
    if plan.reads:
        sketches = " UNION ALL ".join(
            f"SELECT {read.values['sketch']} AS sketch FROM {read.source}" for read in plan.reads
        )
        found = scope.fetch(
            f"SELECT arrayFilter(isFinite, quantilesBFloat16Merge({_LEVELS})(sketch)) FROM ({sketches})"
        )
        values = found[0][0] if found else []
    counts = Counter(bisect_left(edges, value) for value in values)
    bounds = zip([None, *edges], [*edges, None], strict=True)
    rows = [
        {"above": above, "up_to": up_to, "share": 100 * counts[place] / QUANTILES}
        for place, (above, up_to) in enumerate(bounds)
    ]
    return Result(rows if values else [], sorted(plan.omitted_days))
