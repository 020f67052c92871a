"""The stretches of time that an explanation compares."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from raah.days import start_of
from raah.stats.parse import EARLIEST, parse_period
from raah.stats.query import InvalidQuery, Period
from raah.stats.timeline import Span

# The baseline, the period, and the same two a day or a week earlier
BEFORE, NOW, EARLIER_BEFORE, EARLIER_NOW = range(4)
_CYCLES: dict[Literal["day", "week"], timedelta] = {"day": timedelta(1), "week": timedelta(7)}
# A change of the clocks makes days differ by this much.
_SLACK = timedelta(hours=1)


@dataclass(frozen=True)
class Windows:
    periods: list[Period]  # each from one instant to another
    cycle: Literal["day", "week"] | None
    scale: float  # brings a count from the baseline to the period's length

    @classmethod
    def of(cls, period: Period, baseline: Period | None, zone: str, now: datetime) -> "Windows":
        start, end = instants(period, zone)
        if baseline:
            first, last = instants(baseline, zone)
            if first < end and start < last:
                raise InvalidQuery("The baseline must not overlap the period.")
        else:
            first, last = _just_before(period, zone), start
        if start < now < end:
            # A morning is not compared with a whole day.
            if abs((last - first) - (end - start)) <= _SLACK:
                last = min(last, first + (now - start))
            end = now
        last = now if first < now < last else last
        pair = [(first, last), (start, end)]
        cycle = _cycle(first, last, start, end)
        if cycle:
            pair += [(_back(one, _CYCLES[cycle], zone), _back(other, _CYCLES[cycle], zone)) for one, other in pair]
            if any(other <= one for one, other in pair):
                pair, cycle = pair[:2], None
        scale = (end - start) / (last - first)
        return cls([Period(*bounds) for bounds in pair], cycle, 1 if abs(scale - 1) < 0.05 else scale)


def parse_baseline(start: str | None, end: str | None) -> Period | None:
    if not (start or end):
        return None
    if not (start and end):
        raise InvalidQuery("Give both baseline_from and baseline_to, or neither.")
    try:
        return parse_period(start, end)
    except InvalidQuery as error:
        raise InvalidQuery(f"baseline_{error}") from None


def instants(period: Period, zone: str) -> tuple[datetime, datetime]:
    span = Span.of(period, zone)
    return datetime.fromtimestamp(span.start / 1000, UTC), datetime.fromtimestamp(span.end / 1000, UTC)


def _just_before(period: Period, zone: str) -> datetime:
    span = Span.of(period, zone)
    days = span.last_day - span.first_day + timedelta(1)
    if span.first_day - days < EARLIEST:
        raise InvalidQuery("The period is too long to have a baseline before it.")
    start, end = instants(period, zone)
    return start - (end - start) if span.partial_days else start_of(span.first_day - days, zone).astimezone(UTC)


def _cycle(first: datetime, last: datetime, start: datetime, end: datetime) -> Literal["day", "week"] | None:
    """The shortest cycle that holds both periods."""
    extent = max(last, end) - min(first, start)
    return next((name for name, length in _CYCLES.items() if extent <= length), None)


def _back(instant: datetime, by: timedelta, zone: str) -> datetime:
    """Keeps the time on the clock, which is what people's habits follow."""
    return (instant.astimezone(ZoneInfo(zone)) - by).astimezone(UTC)
