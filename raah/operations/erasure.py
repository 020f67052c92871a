"""Asking for an erasure, and seeing first what it would take. raah.operations.erasing carries it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from raah.jobs.models import Job
from raah.projects.models import Project
from raah.stats.parse import parse_filters, parse_period
from raah.stats.query import Filter, InvalidQuery
from raah.stats.selection import Selection
from raah.store.models import StoredDay

# What users call each table's rows
ROW_NAMES = {
    "actions": "Page views and custom events",
    "views": "Page views’ vitals and engagement",
    "requests": "Requests",
    "blocking": "Reports of blocking scripts",
    "errors": "Errors",
}


@dataclass(frozen=True)
class Preview:
    visits: int
    rows: dict[str, int]  # by ROW_NAMES
    # Days that keep only totals. They go whole if there is no filter, and otherwise stay.
    sealed_days: int
    erases_sealed: bool

    @property
    def is_empty(self) -> bool:
        return not any(self.rows.values()) and not (self.sealed_days and self.erases_sealed)


def describe(first: date, last: date, filters: Sequence[Filter]) -> dict[str, Any]:
    """An erasure as its job stores it."""
    return {"from": first.isoformat(), "to": last.isoformat(), "filters": [one.as_json() for one in filters]}


def selection_of(project: Project, erasure: dict[str, Any]) -> Selection:
    period = parse_period(erasure["from"], erasure["to"])
    if period.start > period.end:
        raise InvalidQuery("The first day is after the last.")
    return Selection(project, period.start, period.end, parse_filters(erasure["filters"]))


def preview(project: Project, erasure: dict[str, Any]) -> Preview:
    selection = selection_of(project, erasure)
    rows = {ROW_NAMES[table.name]: sum(days.values()) for table, days in selection.rows_by_day().items()}
    sealed = StoredDay.objects.filter(project=project, sealed=True, day__range=(selection.first, selection.last))
    return Preview(selection.count_visits(), rows, sealed.values("day").distinct().count(), not selection.filters)


def request(project: Project, erasure: dict[str, Any]) -> Job:
    selection_of(project, erasure)
    return project.jobs.create(kind="erase", folder="", arguments=erasure)
