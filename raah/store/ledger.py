"""Keeps the record of stored days true while rows are written."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from django.db.models import F

from raah.projects.models import Project
from raah.store.models import Origin, StoredDay

# A project's key, a table's name and a day
DayKey = tuple[int, str, date]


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
