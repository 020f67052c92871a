"""Summarises finished days.

Each build's rows carry its number, and count only once the day's record names it. So a build that fails or is
overtaken by late data changes no figure, and its rows are swept up later.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Min, Q, QuerySet
from django.utils import timezone

from raah.days import date_of, day_at, unix_ms
from raah.projects.models import Project
from raah.store.connection import Rows, select, work_client
from raah.store.deletion import delete_rows
from raah.store.groupings import (
    GROUPINGS,
    SUMMARY_TABLES,
    TOTAL,
    TRAILING,
    Grouping,
    grouping_name,
    layout_of,
    measures_of,
)
from raah.store.ledger import hidden_origins
from raah.store.measures import MEASURES
from raah.store.models import StoredDay
from raah.store.replication import catch_up
from raah.store.table import Table
from raah.store.tables import EVENT_TABLES, OF_VISITS, VISIT_FACTS, with_visit_facts
from raah.store.torn_parts import checked_insert

# A day is summarised this long after its end, which allows for clocks that differ between machines.
SETTLING = timedelta(minutes=5)
# A day that keeps getting late data is summarised again no more often than this.
REST = timedelta(minutes=15)
CLAIM = timedelta(minutes=30)
# Rows times groupings in one statement, which bounds its memory.
STATEMENT_CELLS = 3_000_000
DAYS_AT_ONCE = 60

_DAY_BITS = 16
_ROWS = "project = {project:UInt32} AND day IN {days:Array(Date)} AND origin NOT IN {hidden:Array(UInt32)}"


def summarise_due() -> None:
    rested = unix_ms(timezone.now() - REST) << _DAY_BITS
    waiting = _outdated().filter(build__lt=rested).values_list("project").annotate(Min("day"))
    oldest = dict(waiting)
    for project in Project.objects.filter(pk__in=oldest):
        if oldest[project.pk] < project.today():
            summarise(project)


def summarise(project: Project) -> None:
    """Brings the summaries of a project's finished days up to date."""
    first_open_day = date_of(day_at(project.timezone, unix_ms(timezone.now() - SETTLING)).number)
    for table in EVENT_TABLES:
        due = _outdated().filter(project=project, table=table.name, day__lt=first_open_day).order_by("-day")
        keys = list(due.values_list("pk", flat=True))
        for start in range(0, len(keys), DAYS_AT_ONCE):
            if claimed := _claim(keys[start : start + DAYS_AT_ONCE]):
                try:
                    _build(project, table, claimed)
                finally:
                    StoredDay.objects.filter(pk__in=[day.pk for day in claimed]).update(claimed_until=None)


def release_claims() -> None:
    """For the holder of an embedded store, at its start: whoever claimed a day before it is dead."""
    StoredDay.objects.exclude(claimed_until=None).update(claimed_until=None)


def sweep(older_than: timedelta = CLAIM * 2) -> None:
    """Deletes the rows of builds that no day names. Recent ones stay: they may be under way, or being read."""
    newest = unix_ms(timezone.now() - older_than) << _DAY_BITS
    projects = list(Project.objects.values_list("pk", flat=True))
    for table, summary in SUMMARY_TABLES.items():
        found = select(
            f"SELECT project, groupUniqArray(build) FROM {summary.name} "
            "WHERE project IN {projects:Array(UInt32)} AND grouped_by = {total:String} AND build < {newest:UInt64} "
            "GROUP BY project",
            {"projects": projects, "total": grouping_name(TOTAL), "newest": newest},
        )
        for project, builds in found:
            named = StoredDay.objects.filter(project=project, table=table.name).values_list("build", flat=True)
            if unnamed := sorted(set(builds) - set(named)):
                condition = "project = {project:UInt32} AND build IN {builds:Array(UInt64)}"
                delete_rows(summary, condition, {"project": project, "builds": unnamed})


def new_build() -> int:
    """The number of a build that starts now. Add a day's number for that day's rows."""
    return time.time_ns() // 1_000_000 << _DAY_BITS


def _outdated() -> QuerySet[StoredDay]:
    return StoredDay.objects.filter(revision__gt=F("summarised_revision"), sealed=False)


def _claim(keys: Sequence[int]) -> list[StoredDay]:
    now = timezone.now()
    with transaction.atomic():
        free = _outdated().filter(Q(claimed_until=None) | Q(claimed_until__lt=now), pk__in=keys)
        days = list(free.select_for_update(skip_locked=True))
        StoredDay.objects.filter(pk__in=[day.pk for day in days]).update(claimed_until=now + CLAIM)
    return days


def _build(project: Project, table: Table, days: list[StoredDay]) -> None:
    catch_up(table)
    build = new_build()
    scope = {"project": project.pk, "hidden": hidden_origins([project.pk]), "build": build}
    sizes = select(
        f"SELECT day, count() FROM {table.name} WHERE {_ROWS} GROUP BY day ORDER BY day",
        scope | {"days": [day.day for day in days]},
    )
    for dates, rows in _packed(sizes, STATEMENT_CELLS // 4):
        for groupings in _split(table, max(1, STATEMENT_CELLS // rows)):
            _insert(table, groupings, scope | {"days": dates})
    with transaction.atomic():
        for day in days:
            StoredDay.objects.filter(pk=day.pk, sealed=False, summarised_revision__lt=day.revision).update(
                summarised_revision=day.revision,
                build=build + (day.day - date_of(0)).days,
                layout=layout_of(GROUPINGS[table]),
            )


def _insert(table: Table, groupings: list[Grouping], parameters: dict[str, Any]) -> None:
    # Checked, or retention would delete the raw rows on the strength of a torn summary.
    with work_client() as client, checked_insert(client, SUMMARY_TABLES[table].name):
        client.command(_statement(table, groupings), parameters)


def _packed(sizes: Rows, most: int) -> Iterator[tuple[list[date], int]]:
    """Runs of days with about `most` rows each, and their numbers of rows."""
    dates: list[date] = []
    total = 0
    for day, rows in sizes:
        if dates and total + rows > most:
            yield dates, total
            dates, total = [], 0
        dates.append(day)
        total += rows
    if dates:
        yield dates, total


def _split(table: Table, most: int) -> Iterator[list[Grouping]]:
    """Groupings share a statement if their measures are the same SQL, and all or none of them need a join."""
    kinds = defaultdict(list)
    for grouping in GROUPINGS[table]:
        kinds[*_measured(table, grouping).items(), grouping.isdisjoint(VISIT_FACTS)].append(grouping)
    for alike in kinds.values():
        for start in range(0, len(alike), most):
            yield alike[start : start + most]


def _measured(table: Table, grouping: Grouping) -> dict[str, str]:
    whole_visits = {TRAILING.get(key, key) for key in grouping} <= OF_VISITS
    return {name: MEASURES[table][name].way(whole_visits) for name in measures_of(table, grouping)}


def _statement(table: Table, groupings: list[Grouping]) -> str:
    keys = sorted(TOTAL.union(*groupings))
    # GROUPING() sets a bit for each key that a row is not grouped by.
    masks = [sum(1 << bit for bit, key in enumerate(reversed(keys)) if key not in group) for group in groupings]
    names = [grouping_name(grouping) for grouping in groupings]
    grouped_by = f"transform(GROUPING({', '.join(['day', *keys])}), {masks}, {names}, '')"
    sets = ", ".join(f"({', '.join(['day', *sorted(grouping)])})" for grouping in groupings)
    measures = _measured(table, groupings[0])
    columns = ["project", "day", "build", "grouped_by", *keys, *measures]
    values = ["{project:UInt32}", "day", "{build:UInt64} + toUInt16(day)", grouped_by, *keys, *measures.values()]
    copies = "".join(f", {TRAILING[key]} AS {key}" for key in keys if key in TRAILING)
    rows = f"SELECT *{copies} FROM {with_visit_facts(table, frozenset(keys), _ROWS)} WHERE {_ROWS}"
    return (
        f"INSERT INTO {SUMMARY_TABLES[table].name} ({', '.join(columns)}) SELECT {', '.join(values)} "
        f"FROM ({rows}) GROUP BY GROUPING SETS ({sets})"
    )
