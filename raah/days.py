"""A project's local days."""

from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

EPOCH = date(1970, 1, 1)
# Every zone's offset, and so every local midnight, is a multiple of this.
QUARTER_HOUR_MS = 15 * 60_000


class Day(NamedTuple):
    number: int  # days since 1970-01-01, as ClickHouse stores a Date
    start: int  # Unix ms
    end: int  # Unix ms, excluded


def day_at(zone: str, ms: int) -> Day:
    """The local day that holds an instant."""
    return _day_of_quarter(zone, ms // QUARTER_HOUR_MS)


def date_of(number: int) -> date:
    return EPOCH + timedelta(days=number)


def start_of(day: date, zone: str) -> datetime:
    """A day's first instant, which is not 00:00 where the clock skips that."""
    return datetime.fromtimestamp(datetime.combine(day, time(), ZoneInfo(zone)).timestamp(), ZoneInfo(zone))


def unix_ms(instant: datetime) -> int:
    return round(instant.timestamp() * 1000)


@lru_cache(maxsize=4096)
def _day_of_quarter(zone: str, quarter: int) -> Day:
    day = datetime.fromtimestamp(quarter * QUARTER_HOUR_MS // 1000, ZoneInfo(zone)).date()
    return Day((day - EPOCH).days, unix_ms(start_of(day, zone)), unix_ms(start_of(day + timedelta(days=1), zone)))
