"""Keeps the record of stored days true while rows are written."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from django.db import connection
from django.db.models import F

from raah.projects.models import Project
from raah.store.models import Origin, StoredDay

# A project's key, a table's name and a day
DayKey = tuple[int, str, date]


class DayRecord(NamedTuple):
    table: str
    day: date
    revision: int
    summarised_revision: int
    build: int
    layout: str
    sealed: bool


_RECORD = ", ".join(f'"{name}"' for name in DayRecord._fields)


def recorded_days(project: int, tables: Collection[str], first: date, last: date) -> list[DayRecord]:
    """In SQL of its own: every query starts here, and the ORM would take a tenth of a quick one's time."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {_RECORD} FROM {StoredDay._meta.db_table} "
            f'WHERE project_id = %s AND "table" IN ({", ".join(["%s"] * len(tables))}) AND day BETWEEN %s AND %s',
            [project, *tables, first.isoformat(), last.isoformat()],
        )
        return list(map(DayRecord._make, cursor.fetchall()))


def open_days(days: Iterable[DayKey]) -> None:
    """Call before rows are inserted: a query looks only at recorded days."""
    days = list(days)
    if days:
        living = set(Project.objects.filter(pk__in={day[0] for day in days}).values_list("pk", flat=True))
        StoredDay.objects.bulk_create(
            [StoredDay(project_id=project, table=table, day=day) for project, table, day in days if project in living],
            ignore_conflicts=True,
        )


def outdate(days: Iterable[DayKey]) -> None:
    """Call after the rows of finished days have changed, so that a summary made meanwhile does not count."""
    dates = defaultdict(list)
    for project, table, day in days:
        dates[project, table].append(day)
    for (project, table), listed in dates.items():
        stored = StoredDay.objects.filter(project=project, table=table, day__in=listed, sealed=False)
        stored.update(revision=F("revision") + 1)


def hidden_origins(projects: Iterable[int]) -> list[int]:
    return list(Origin.objects.filter(project__in=projects, visible=False).values_list("pk", flat=True))
