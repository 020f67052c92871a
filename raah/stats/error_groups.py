"""What is known of error groups beyond their counts."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from raah.projects.models import Project
from raah.stats.families import FAULTS
from raah.stats.query import Filter, Period
from raah.stats.rows import instant, newest_first
from raah.stats.scope import Scope

# Anyone can post errors, each in a group and a release of its own.
MAX_GROUPS = 5000
LATEST_RELEASES = 10


class Sighting(NamedTuple):
    """A group's occurrences in one release. The name and message are the latest."""

    group: str
    release: str
    first: datetime
    last: datetime
    name: str
    message: str


class Occurrence(NamedTuple):
    time: datetime
    visit: int
    name: str
    message: str
    stack: str
    kind: str
    release: str
    page: str
    browser: str
    browser_version: str
    os: str


def sightings(project: Project, days: Sequence[date], groups: Sequence[str] = ()) -> list[Sighting]:
    """Of the commonest groups or the given ones, each in its first release and in its latest."""
    if not days:
        return []
    scope = Scope(project, Period(min(days), max(days)))
    chosen = f"AND error_group IN {scope.bind(list(groups), 'Array(String)')}" if groups else ""
    rows = f"{scope.rows(FAULTS, days=days)} {chosen}"
    commonest = f"SELECT error_group FROM {rows} GROUP BY error_group ORDER BY count() DESC, 1 LIMIT {MAX_GROUPS}"
    found = scope.fetch(
        "SELECT error_group, release, min(time) AS first, max(time) AS last, argMax(error_name, time), "
        f"argMax(error_message, time) FROM {rows} AND error_group IN ({commonest}) GROUP BY error_group, release "
        "QUALIFY row_number() OVER (PARTITION BY error_group ORDER BY first) = 1 "
        f"OR row_number() OVER (PARTITION BY error_group ORDER BY last DESC) <= {LATEST_RELEASES}"
    )
    return [
        Sighting(group, release, instant(first), instant(last), name, message)
        for group, release, first, last, name, message in found
    ]


def occurrences(project: Project, period: Period, filters: Sequence[Filter], limit: int) -> list[Occurrence]:
    """The latest matching errors, with their stacks."""
    found: list[Occurrence] = []
    for scope in newest_first(project, period, FAULTS.table):
        rows = scope.fetch(
            "SELECT time, visit, error_name, error_message, stack, error_kind, release, page, browser, "
            f"browser_version, os FROM {scope.rows(FAULTS, filters)} "
            f"ORDER BY time DESC, visit LIMIT {scope.bind(limit - len(found), 'UInt32')}"
        )
        found += (Occurrence(instant(time), *rest) for time, *rest in rows)
        if len(found) >= limit:
            break
    return found
