"""Monitors' response times over the last day, which is as long as single checks are kept."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.db.models import Avg

from alerts.charts import Point
from alerts.models import Check, Monitor

KEPT = timedelta(days=1)


def slot_of(at: datetime) -> int:
    return int(at.timestamp()) // Check.SLOT_SECONDS


def response_times(monitors: Sequence[Monitor], now: datetime) -> dict[int, list[Point]]:
    """By each monitor's key, the mean of the passed checks in each quarter of an hour."""
    slots = range(slot_of(now - KEPT) + 1, slot_of(now) + 1)
    passed = Check.objects.filter(monitor__in=monitors, slot__gte=slots[0], error="", duration__isnull=False)
    means: dict[int, dict[int, float]] = defaultdict(dict)
    for monitor, slot, mean in (
        passed.values("monitor", "slot").annotate(mean=Avg("duration")).values_list("monitor", "slot", "mean")
    ):
        means[monitor][slot] = mean
    times = [datetime.fromtimestamp(slot * Check.SLOT_SECONDS, UTC) for slot in slots]
    return {monitor: list(zip(times, map(found.get, slots), strict=True)) for monitor, found in means.items()}
