"""A project's releases, in the order in which visitors first met them. Their names need follow no scheme."""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from raah.projects.models import Project
from raah.stats.families import TRAFFIC
from raah.stats.parse import EARLIEST
from raah.stats.planner import Part, Plan
from raah.stats.query import Period
from raah.stats.scope import Scope

MAX_RELEASES = 1000
# How long before a period the releases of one day are still put in order, which takes their rows.
ORDERED_BEFORE = timedelta(days=7)


class Release(NamedTuple):
    name: str
    first_day: date
    last_day: date


def history(project: Project, period: Period) -> list[Release]:
    """The releases that had appeared by a period's end, the newest first."""
    span = Scope(project, period).span
    scope = Scope(project, Period(EARLIEST, span.last_day))
    reads = Plan(scope, [Part(TRAFFIC, ["release"], (), {"actions": "actions"})]).reads
    if not reads:
        return []
    days = " UNION ALL ".join(f"SELECT DISTINCT release, day FROM {read.source} AND release != ''" for read in reads)
    found = scope.fetch(
        f"SELECT release, min(day), max(day) FROM ({days}) GROUP BY release ORDER BY 2 DESC, 1 LIMIT {MAX_RELEASES}"
    )
    releases = list(map(Release._make, found))
    # The latest day before the period matters however old it is: it holds the release before the period's first.
    starts = Counter(release.first_day for release in releases)
    since = max((day for day in starts if day < span.first_day - ORDERED_BEFORE), default=EARLIEST)
    times = _first_times(scope, [day for day, count in starts.items() if count > 1 and day >= since])
    return sorted(
        releases, key=lambda one: (one.first_day, times.get(one.name, 0), one.last_day, one.name), reverse=True
    )


def _first_times(scope: Scope, days: list[date]) -> dict[str, int]:
    if not days:
        return {}
    rows = scope.fetch(f"SELECT release, min(time) FROM {scope.rows(TRAFFIC, days=days)} GROUP BY release")
    return {row[0]: row[1] for row in rows}
