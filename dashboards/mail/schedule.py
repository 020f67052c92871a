"""When a report is due, and which days it covers."""

from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from dashboards.models.subscriptions import Frequency
from dashboards.parts.dates import DAY, Dates, add_months
from raah.stats.query import Period

SENT_AT = time(8)


def last_whole(frequency: str, zone: str, now: datetime) -> Dates:
    """The latest week, from Monday, or month that is over."""
    start = _start(frequency, now.astimezone(ZoneInfo(zone)).date())
    return Dates.of(Period(_start(frequency, start - DAY), start - DAY), zone)


def next_due(frequency: str, zone: str, now: datetime) -> datetime:
    start = _start(frequency, now.astimezone(ZoneInfo(zone)).date())
    following = start + 7 * DAY if frequency == Frequency.WEEKLY else add_months(start, 1)
    mornings = (datetime.combine(day, SENT_AT, ZoneInfo(zone)).astimezone(UTC) for day in (start, following))
    return next(morning for morning in mornings if morning > now)


def _start(frequency: str, day: date) -> date:
    return day - day.weekday() * DAY if frequency == Frequency.WEEKLY else day.replace(day=1)
