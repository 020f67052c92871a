"""What is known of error groups beyond their counts."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from raah.projects.models import Project
from raah.stats.families import FAULTS
from raah.stats.query import Filter, Period
from raah.stats.rows import instant, newest_first
from raah.stats.scope import Scope

# Anyone can post errors, each in a group of its own.
MAX_SIGHTINGS = 5000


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
    """Of all groups or the given ones, the commonest first."""
    if not days:
        return []
    scope = Scope(project, Period(min(days), max(days)))
    chosen = f"AND error_group IN {scope.bind(list(groups), 'Array(String)')}" if groups else ""
    found = scope.fetch(
        "SELECT error_group, release, min(time), max(time), argMax(error_name, time), argMax(error_message, time) "
        f"FROM {scope.rows(FAULTS, days=days)} {chosen} "
        f"GROUP BY error_group, release ORDER BY count() DESC LIMIT {MAX_SIGHTINGS}"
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
