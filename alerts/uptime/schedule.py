"""Starting each check at its time, on whichever worker claims it."""

import math
import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from alerts.models import Monitor
from alerts.pool import Pool
from alerts.uptime.probe import Result, probe
from alerts.uptime.results import record

# Checks are claimed this early and wait in their threads, so that a late tick makes none of them late.
LOOK_AHEAD = timedelta(seconds=2)
GOLDEN_RATIO = (5**0.5 - 1) / 2


class Appointment(NamedTuple):
    monitor: Monitor
    at: datetime


def next_time(monitor: Monitor, after: datetime) -> datetime:
    """Each monitor keeps its own place in the interval, which spreads any number of them evenly over it."""
    interval = monitor.interval_seconds
    offset = monitor.pk * GOLDEN_RATIO % 1 * interval
    turns = math.ceil((after.timestamp() + interval / 2 - offset) / interval)
    return datetime.fromtimestamp(turns * interval + offset, UTC)


def claim(limit: int) -> list[Appointment]:
    now = timezone.now()
    active = Monitor.objects.filter(kind=Monitor.Kind.HTTP, paused=False)
    if not (found := list(active.filter(due_at__lte=now + LOOK_AHEAD).order_by("due_at")[:limit])):
        return []
    claimed = []
    with transaction.atomic():
        for monitor in sorted(found, key=lambda one: one.pk):
            at = max(monitor.due_at or now, now)
            if active.filter(pk=monitor.pk, due_at=monitor.due_at).update(due_at=next_time(monitor, at)):
                claimed.append(Appointment(monitor, at))
    return claimed


def recover_from_clock_change() -> None:
    """A result from the future means that the clock was set back, which would put off every check until then."""
    now = timezone.now()
    ahead = Monitor.objects.filter(kind=Monitor.Kind.HTTP, checked_at__gt=now + timedelta(seconds=30))
    ahead.update(due_at=now, checked_at=None)


def perform(appointment: Appointment) -> Result:
    time.sleep(min(max(appointment.at - timezone.now(), timedelta()), LOOK_AHEAD).total_seconds())
    return probe(appointment.monitor)


pool = Pool("checks", 400, claim, perform, record, gather_seconds=0.5)
