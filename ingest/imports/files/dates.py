"""Dates and times in a spreadsheet's spellings. A column's own values must settle the order of day and month."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from ingest.imports.files.cells import quoted
from ingest.imports.files.sheets import BadRow
from ingest.pipeline import YEARS

_ORDERS = frozenset(("dmy", "mdy", "ymd"))
_CERTAIN = ["%Y %m %d", "%d.%m.%Y", "%d.%m.%y", "%Y.%m.%d"]
_CERTAIN += [
    spelling
    for month in ("%b", "%B")
    for year in ("%Y", "%y")
    for spelling in (f"%d {month} {year}", f"{month} %d {year}", f"%A {month} %d {year}", f"%A %d {month} {year}")
]
_UNCERTAIN = {"dmy": ["%d %m %Y", "%d %m %y"], "mdy": ["%m %d %Y", "%m %d %y"], "ymd": ["%y %m %d"]}
_TIME = re.compile(
    r"[T\s](\d\d?):(\d\d)(?::(\d\d)([.,]\d{1,9})?)?\s?(?:([AP])\.?M\.?)?\s?(?:Z|UTC|GMT|([+-]\d\d(?::?\d\d)?))?\Z", re.I
)
# A spreadsheet's own count of days
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_LONGEST = 60


class Ambiguous(Exception):
    """Stops an import, which must not guess."""


class Dates:
    def __init__(self, cells: Iterable[str], within: tuple[date, date] = (date.min, date.max)) -> None:
        """Reads as many of a column's cells as it takes. `within` is what is known of their range."""
        self._orders, self._has_seconds = _ORDERS, False
        for cell in cells:
            day, clock = _split(cell)
            if readings := _readings(day):
                self._orders &= {order for order, one in readings.items() if within[0] <= one <= within[1]} or _ORDERS
                self._has_seconds |= bool(clock and clock[3])
                is_certain = len(readings) == len(_ORDERS) and len(day) > 8
                if (is_certain or len(self._orders) <= 1) and (self._has_seconds or not clock):
                    break

    def day(self, cell: str) -> date:
        """As it is written, whatever time or offset follows."""
        readings = _readings(_split(cell)[0])
        days = sorted({day for order, day in readings.items() if order in self._orders} or {*readings.values()})
        if not days:
            raise BadRow(f"The date is {quoted(cell)}, which is no date of the years {YEARS[0]} to {YEARS[-1]}.")
        if len(days) > 1:
            options = " or ".join(f"{day.day} {day:%B %Y}" for day in days)
            raise Ambiguous(f"{quoted(cell)} may be {options}. Use the export as it came, or write dates as {days[0]}.")
        return days[0]

    def unix_ms(self, cell: str) -> int:
        """A time with no offset is in UTC."""
        try:
            # ISO 8601 with seconds, as exports have it
            instant = datetime.fromisoformat(cell + "Z" if len(cell) == 19 else cell)
            if instant.tzinfo is None or cell[16:17] != ":" or instant.year not in YEARS:
                instant = self._instant(cell)
        except ValueError:
            instant = self._instant(cell)
        return int(instant.timestamp() * 1000 + 0.0005)

    def _instant(self, cell: str) -> datetime:
        day, clock = self.day(cell), _split(cell)[1]
        if not self._has_seconds and not (clock and clock[3]):
            raise Ambiguous(
                f"The time {quoted(cell)} has lost its seconds, as in a spreadsheet, so visits' durations would be "
                "wrong. Use the export as it came, or write times as 2026-03-10 14:30:59."
            )
        if not clock:
            raise BadRow(f"{quoted(cell)} has no time of day.")
        hour = int(clock[1]) % 12 + 12 * (clock[5].upper() == "P") if clock[5] else int(clock[1])
        try:
            at = time.fromisoformat(f"{hour:02}:{clock[2]}:{clock[3] or '00'}{clock[4] or ''}{clock[6] or 'Z'}")
        except ValueError:
            raise BadRow(f"{quoted(cell)} has no such time of day.") from None
        return datetime.combine(day, at)


def _split(cell: str) -> tuple[str, re.Match[str] | None]:
    text = cell.strip()[:_LONGEST]
    if _SERIAL.fullmatch(text):
        instant = _SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        text = f"{instant:%Y-%m-%d}" if text.isdecimal() else f"{instant:%Y-%m-%d %H:%M:%S}"
    clock = _TIME.search(text)
    return text[: clock.start()] if clock else text, clock


@lru_cache(maxsize=8192)
def _readings(text: str) -> dict[str, date]:
    """The date that a text stands for in each order of its parts."""
    plain = re.sub(r"\A(\d{4})(\d\d)(\d\d)\Z", r"\1 \2 \3", re.sub(r"[-/,\s]+", " ", text).strip())
    if day := _first_reading(plain.replace(". ", ".").rstrip("."), _CERTAIN):
        return dict.fromkeys(_ORDERS, day)
    return {order: day for order, spellings in _UNCERTAIN.items() if (day := _first_reading(plain, spellings))}


def _first_reading(text: str, spellings: list[str]) -> date | None:
    for spelling in spellings:
        with suppress(ValueError):
            if (day := datetime.strptime(text, spelling).replace(tzinfo=UTC).date()).year in YEARS:
                return day
    return None
