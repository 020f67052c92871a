"""The stretch of time that a page shows, and the one that it is compared with."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from django.utils.dateformat import format as format_date

from raah.days import start_of
from raah.stats.parse import parse_period
from raah.stats.query import InvalidQuery, Period

DAY = timedelta(days=1)
MAX_YEARS = 25
INTERVALS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": DAY,
    "week": 7 * DAY,
    "month": 30 * DAY,
}
COMPARISONS = {"previous": "Previous period", "year": "Previous year", "off": "No comparison"}


@dataclass(frozen=True)
class Dates:
    """A period as two instants in UTC, where subtraction gives real time. The end is excluded."""

    start: datetime
    end: datetime
    zone: str
    preset: str = ""

    @classmethod
    def of(cls, period: Period, zone: str, preset: str = "") -> Self:
        start, end = period.start, period.end
        first = start if isinstance(start, datetime) else start_of(start, zone)
        last = end if isinstance(end, datetime) else start_of(end + DAY, zone)
        return cls(first.astimezone(UTC), last.astimezone(UTC), zone, preset)

    def local(self, instant: datetime) -> datetime:
        return instant.astimezone(ZoneInfo(self.zone))

    def moment(self, instant: datetime, seconds: bool = False) -> str:
        local = self.local(instant)
        year = "" if local.year == self.local(datetime.now(UTC)).year else " Y"
        return format_date(local, f"j M{year}, H:i{':s' * seconds}")

    @property
    def first_day(self) -> date:
        return self.local(self.start).date()

    @property
    def last_day(self) -> date:
        return self.local(self.end - timedelta(microseconds=1)).date()

    @property
    def period(self) -> Period:
        """With a date for each bound that is a midnight, which lets daily summaries answer."""
        days = Dates.of(Period(self.first_day, self.last_day), self.zone)
        return Period(
            self.first_day if self.start == days.start else self.local(self.start),
            self.last_day if self.end == days.end else self.local(self.end),
        )

    @property
    def whole_days(self) -> bool:
        return self.period == Period(self.first_day, self.last_day)

    @property
    def label(self) -> str:
        return PRESETS[self.preset][0] if self.preset else self.span

    @property
    def span(self) -> str:
        this_year = self.local(datetime.now(UTC)).year
        one_day = self.first_day == self.last_day
        year = "" if self.first_day.year == self.last_day.year == this_year else " Y"
        if not self.whole_days:
            start, end = self.local(self.start), self.local(self.end)
            whole = f"j M{year}, H:i"
            return f"{format_date(start, whole)} – {format_date(end, 'H:i' if one_day else whole)}"
        last = format_date(self.last_day, f"j M{year}")
        first = format_date(self.first_day, "j M" if self.first_day.year == self.last_day.year else "j M Y")
        return last if one_day else f"{first} – {last}"

    @property
    def parameters(self) -> dict[str, str | None]:
        if self.preset:
            return {"period": None if self.preset == DEFAULT else self.preset, "from": None, "to": None}
        return {"period": None, "from": self.period.start.isoformat(), "to": self.period.end.isoformat()}

    @property
    def intervals(self) -> list[str]:
        """The bucket sizes that give a readable chart."""
        fitting = [name for name, size in INTERVALS.items() if 2 <= (self.end - self.start) / size <= 1500]
        return fitting or ["minute" if self.end - self.start < DAY else "month"]

    @property
    def interval(self) -> str:
        longest = {"minute": DAY / 6, "hour": 4 * DAY, "day": 200 * DAY, "week": 300 * DAY}
        return next((name for name, length in longest.items() if self.end - self.start <= length), "month")

    def step(self, times: int) -> "Dates":
        """The neighbouring period of the same length: as many months, days or seconds."""
        first, after = self.first_day, self.last_day + DAY
        if not self.whole_days:
            by = (self.end - self.start) * times
            return Dates(self.start + by, self.end + by, self.zone)
        if first.day == after.day == 1 and not self.preset.endswith("d"):
            months = (12 * (after.year - first.year) + after.month - first.month) * times
            return Dates.of(Period(add_months(first, months), add_months(after, months) - DAY), self.zone)
        by = (after - first) * times
        return Dates.of(Period(first + by, self.last_day + by), self.zone)

    def earlier(self, comparison: str) -> "Dates":
        if comparison != "year":
            return self.step(-1)
        first = add_months(self.first_day, -12)
        if self.whole_days:
            return Dates.of(Period(first, max(first, add_months(self.last_day + DAY, -12) - DAY)), self.zone)
        start = (self.local(self.start) + (first - self.first_day)).astimezone(UTC)
        return Dates(start, start + (self.end - self.start), self.zone)

    def as_far_as(self, current: "Dates", now: datetime) -> "Dates":
        """Ends where `current` stands now, so that a morning is not compared with a whole day."""
        if not current.start < now < current.end:
            return self
        clock = self.local(now) + (self.first_day - current.first_day)
        end = clock.astimezone(UTC) if current.whole_days else self.start + (now - current.start)
        return replace(self, end=min(self.end, max(end, self.start + timedelta(seconds=1))))


def bucket_start(value: str, zone: str) -> datetime:
    """The first instant of a time dimension's value."""
    start = datetime.fromisoformat(value) if "T" in value else start_of(date.fromisoformat(value), zone)
    return start.astimezone(UTC)


def add_months(day: date, months: int) -> date:
    """A day that the new month lacks runs over into the next."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, 1) + (day.day - 1) * DAY


def _last_days(count: int) -> Callable[[datetime], Period]:
    return lambda now: Period(now.date() - (count - 1) * DAY, now.date())


def _last(count: int, unit: str) -> Callable[[datetime], Period]:
    def period(now: datetime) -> Period:
        begun = now.replace(minute=0 if unit == "hour" else now.minute, second=0, microsecond=0)
        end = begun.astimezone(UTC) + INTERVALS[unit]
        return Period(end - count * INTERVALS[unit], end)

    return period


def _months(first: int, last: int) -> Callable[[datetime], Period]:
    def period(now: datetime) -> Period:
        this = now.date().replace(day=1)
        return Period(add_months(this, first), add_months(this, last + 1) - DAY)

    return period


DEFAULT, ALL_TIME = "30d", "all"
PRESETS: dict[str, tuple[str, Callable[[datetime], Period]]] = {
    "today": ("Today", _last_days(1)),
    "yesterday": ("Yesterday", lambda now: Period(now.date() - DAY, now.date() - DAY)),
    "1h": ("Last hour", _last(60, "minute")),
    "24h": ("Last 24 hours", _last(24, "hour")),
    "7d": ("Last 7 days", _last_days(7)),
    "30d": ("Last 30 days", _last_days(30)),
    "month": ("This month", _months(0, 0)),
    "last_month": ("Last month", _months(-1, -1)),
    "90d": ("Last 90 days", _last_days(90)),
    "12mo": ("Last 12 months", _months(-11, 0)),
    "year": ("This year", lambda now: Period(date(now.year, 1, 1), date(now.year, 12, 31))),
    "5y": ("Last 5 years", _months(-59, 0)),
    ALL_TIME: ("All time", _last_days(1)),  # from the first day with data
}


def preset_dates(name: str, zone: str, now: datetime, since: date | None = None) -> Dates:
    """`since` is an earlier start than the preset's own."""
    period = PRESETS[name][1](now.astimezone(ZoneInfo(zone)))
    return Dates.of(Period(min(since, period.start), period.end) if since else period, zone, name)


def dates_between(start: str, end: str, zone: str) -> Dates:
    # An offset's plus sign arrives as a space from an address that nobody encoded.
    period = parse_period(*(re.sub(r" (?=\d\d:\d\d$)", "+", text) for text in (start, end)))
    dates = Dates.of(period, zone)
    if dates.end <= dates.start:
        dates = Dates.of(Period(period.end, period.start), zone)
    if (
        not timedelta(seconds=1) <= dates.end - dates.start <= timedelta(days=366 * MAX_YEARS)
        or dates.start.year < 2000
    ):
        raise InvalidQuery(f"A period lasts from a second to {MAX_YEARS} years, and starts in 2000 or later.")
    return dates
