"""A period as days and instants, and its buckets of time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from raah.days import date_of, day_at, start_of, unix_ms
from raah.stats.query import InvalidQuery, Period

MAX_BUCKETS = 100_000
SECONDS = {"minute": 60, "hour": 3600}

# A minute or an hour is its start in Unix seconds; a longer bucket is its first date.
Bucket = int | date


@dataclass(frozen=True)
class Span:
    zone: str
    first_day: date
    last_day: date
    start: int  # Unix ms
    end: int  # Unix ms, excluded
    partial_days: frozenset[date]  # the first and the last, where the period holds only a part of them

    @classmethod
    def of(cls, period: Period, zone: str) -> "Span":
        start = unix_ms(period.start if isinstance(period.start, datetime) else start_of(period.start, zone))
        end = unix_ms(period.end if isinstance(period.end, datetime) else start_of(period.end + timedelta(1), zone))
        if end <= start:
            raise InvalidQuery("to must not come before from.")
        first, last = day_at(zone, start), day_at(zone, end - 1)
        partial = {first.number} if start > first.start else set()
        partial |= {last.number} if end < last.end else set()
        return cls(zone, date_of(first.number), date_of(last.number), start, end, frozenset(map(date_of, partial)))

    def buckets(self, unit: str) -> list[Bucket]:
        found = list(
            islice(self._clock_buckets(unit) if unit in SECONDS else self._date_buckets(unit), MAX_BUCKETS + 1)
        )
        if len(found) > MAX_BUCKETS:
            raise InvalidQuery(f"The period has over {MAX_BUCKETS} buckets of time:{unit}. Choose a longer unit.")
        return found

    def label(self, bucket: Bucket) -> str:
        return (datetime.fromtimestamp(bucket, ZoneInfo(self.zone)) if isinstance(bucket, int) else bucket).isoformat()

    def _clock_buckets(self, unit: str) -> Iterator[Bucket]:
        size, zone, latest = SECONDS[unit], ZoneInfo(self.zone), 0
        # A quarter of an hour is the finest step by which a zone's offset moves.
        step = min(size, 900)
        for second in range(self.start // 1000 // step * step, -(-self.end // 1000), step):
            local = datetime.fromtimestamp(second, zone)
            bucket = second - (local.minute * 60 + local.second) % size
            if bucket != latest:
                yield (latest := bucket)

    def _date_buckets(self, unit: str) -> Iterator[Bucket]:
        latest = None
        for offset in range((self.last_day - self.first_day).days + 1):
            day = self.first_day + timedelta(offset)
            bucket = day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[unit])
            if bucket != latest:
                yield (latest := bucket)
