"""What the reports that show single rows share."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from django.db.models import QuerySet

from raah.projects.models import Project
from raah.stats.query import Period
from raah.stats.scope import Scope
from raah.stats.timeline import Span
from raah.store.groupings import HOLDS
from raah.store.models import StoredDay
from raah.store.table import Table
from raah.store.tables import ACTIONS


def instant(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC)


def raw_days(project: Project, table: Table, period: Period | None = None) -> list[date]:
    """The days that still have their rows, in order."""
    return list(_days(project, table, period).filter(sealed=False).values_list("day", flat=True))


def purged_days(project: Project, table: Table, period: Period) -> list[date]:
    return list(_days(project, table, period).filter(sealed=True).values_list("day", flat=True))


def has_imported_totals(project: Project, period: Period) -> bool:
    return _days(project, ACTIONS, period).filter(sealed=True, layout__contains=HOLDS).exists()


def newest_first(project: Project, period: Period, table: Table) -> Iterator[Scope]:
    """A period in growing pieces from its end, so that a search for the latest rows seldom reads it all."""
    span, days, size = Span.of(period, project.timezone), raw_days(project, table, period), 1
    while days:
        days, piece = days[:-size], days[-size:]
        start = period.start if piece[0] == span.first_day else piece[0]
        end = period.end if piece[-1] == span.last_day else piece[-1]
        yield Scope(project, Period(start, end))
        size *= 5


def _days(project: Project, table: Table, period: Period | None) -> QuerySet[StoredDay]:
    days = StoredDay.objects.filter(project=project.pk, table=table.name).order_by("day")
    if period is None:
        return days
    span = Span.of(period, project.timezone)
    return days.filter(day__range=(span.first_day, span.last_day))
