"""When maintenance windows hold."""

from datetime import UTC, datetime
from typing import Literal
from zoneinfo import ZoneInfo

from django.db.models import Q, QuerySet

from alerts.models import Maintenance
from alerts.models.maintenance import REPEAT_PERIODS


def occurrence(window: Maintenance, now: datetime) -> tuple[datetime, datetime]:
    """The time that is running or comes next, else the last one. It repeats by the project's wall clock."""
    period, length = REPEAT_PERIODS.get(window.repeat), window.ends_at - window.starts_at
    if not period or now < window.ends_at:
        return window.starts_at, window.ends_at
    first = window.starts_at.astimezone(ZoneInfo(window.project.timezone))
    about = (now - window.starts_at) // period
    starts = ((first + period * count).astimezone(UTC) for count in range(about - 1, about + 3))
    return next((start, start + length) for start in starts if start + length > now)


def unfinished(now: datetime) -> QuerySet[Maintenance]:
    return Maintenance.objects.filter(Q(ends_at__gt=now) | ~Q(repeat=Maintenance.Repeat.NEVER)).select_related(
        "project"
    )


def in_maintenance(side: Literal["monitors", "rules"], now: datetime) -> set[int]:
    """The keys of the monitors, or of the rules, that a window covers now."""
    running = [window.pk for window in unfinished(now).filter(starts_at__lte=now) if occurrence(window, now)[0] <= now]
    return set(Maintenance.objects.filter(pk__in=running).values_list(side, flat=True)) if running else set()
