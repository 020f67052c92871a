"""How long a monitor or a rule was good, bad or in maintenance. Time that no result speaks for has no data."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from alerts.models import Monitor, Span, Watch
from alerts.models.base import Health

# A result may come this late and still join up with the one before.
LATENESS = timedelta(seconds=90)


class Stretch(NamedTuple):
    start: datetime
    end: datetime
    health: str


@dataclass
class Tally:
    """Seconds of each health between two instants."""

    start: datetime
    end: datetime
    good: float = 0
    bad: float = 0
    maintenance: float = 0

    @property
    def seconds(self) -> float:
        return self.end.timestamp() - self.start.timestamp()

    @property
    def no_data(self) -> float:
        return max(0, self.seconds - self.good - self.bad - self.maintenance)

    @property
    def uptime(self) -> float | None:
        return 100 * (self.good / (self.good + self.bad)) if self.good or self.bad else None

    @property
    def uptime_text(self) -> str:
        """With as many decimals as it takes not to round a failure away."""
        if self.uptime is None:
            return "No data"
        if not self.bad:
            return "100%"
        decimals = min(6, max(2, math.ceil(-math.log10(max(100 - self.uptime, 1e-6)))))
        return f"{min(self.uptime, 100 - 10**-decimals):.{decimals}f}%"


def note_health(watch: Watch, health: str, at: datetime, lasts: timedelta) -> None:
    """Records that from `at` the watch has this health, until the next result but for no longer than `lasts`."""
    start, until = watch.health_from, watch.health_until
    joins = bool(start and until and start <= at <= until + min(lasts / 2, LATENESS))
    if not (joins and health == watch.health):
        if start and until:
            watch.spans.create(health=watch.health, start=start, end=at if joins else until)
        watch.health, watch.health_from = health, at if health else None
    watch.health_until = at + lasts if health else None


def stretches_of(watches: Sequence[Watch], start: datetime, end: datetime) -> dict[Watch, list[Stretch]]:
    stored: dict[tuple[int | None, int | None], list[Stretch]] = defaultdict(list)
    recent = Span.objects.filter(end__gt=start, start__lt=end)
    for side in ("monitor", "rule"):
        if keys := [watch.pk for watch in watches if watch._meta.model_name == side]:
            rows = recent.filter(**{f"{side}__in": keys}).values_list("monitor", "rule", "start", "end", "health")
            for monitor, rule, *stretch in rows:
                stored[monitor, rule].append(Stretch(*stretch))  # type: ignore[arg-type]
    found = {}
    for watch in watches:
        own = stored[(watch.pk, None) if isinstance(watch, Monitor) else (None, watch.pk)]
        if watch.health_from and watch.health_until:
            own.append(Stretch(watch.health_from, watch.health_until, watch.health))
        found[watch] = _apart(own, start, end)
    return found


def _apart(stretches: Iterable[Stretch], start: datetime, end: datetime) -> list[Stretch]:
    """A clock that is set back makes stretches overlap. Each instant keeps the health that began first."""
    apart = []
    for stretch in sorted(stretches):
        if (begins := max(stretch.start, start)) < (ends := min(stretch.end, end)):
            apart.append(Stretch(begins, ends, stretch.health))
            start = ends
    return apart


def tallies(stretches: Sequence[Stretch], bounds: Sequence[datetime]) -> list[Tally]:
    """One tally between each two neighbouring bounds."""
    found, first = [Tally(*pair) for pair in pairwise(bounds)], 0
    for stretch in stretches:
        while first < len(found) and found[first].end <= stretch.start:
            first += 1
        for tally in found[first:]:
            if tally.start >= stretch.end:
                break
            seconds = min(stretch.end, tally.end).timestamp() - max(stretch.start, tally.start).timestamp()
            setattr(tally, stretch.health, getattr(tally, stretch.health) + seconds)
    return found


def health_of(bad: bool, in_maintenance: bool) -> str:
    return Health.MAINTENANCE if in_maintenance else Health.BAD if bad else Health.GOOD
