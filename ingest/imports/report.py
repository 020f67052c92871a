"""What came of an import, for the command and the page alike."""

from bisect import insort
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby
from typing import Any

import msgspec

from ingest.imports.blocks import NAMED_BAD_ROWS, UNREADABLE, Block
from ingest.imports.spool import Entry

TAKEN, SEALED, UNFINISHED, WITHOUT_TOTALS = "taken_day", "sealed_day", "unfinished_day", "day_without_totals"
_NAMED_RUNS = 8
_REASONS = {
    UNREADABLE: "unreadable",
    TAKEN: "on days that already have data",
    SEALED: "on days that keep only their totals",
    UNFINISHED: "on days that are not over",
    WITHOUT_TOTALS: "on days that imported_visitors lacks",
    "bot": "from bots",
    "foreign_domain": "on hosts outside the project's domains",
    "excluded_host": "on excluded hosts",
    "excluded_path": "on excluded pages",
    "excluded_address": "from excluded addresses",
    "gpc": "with Global Privacy Control",
    "other_type": "of Umami's links and pixels",
    "no_event": "with nothing to count",
}


class Report(msgspec.Struct):
    read: int = 0
    skipped: dict[str, int] = {}  # rows, by reason
    dropped: dict[str, int] = {}  # events of rows that were kept
    faults: list[str] = []
    files: list[str] = []
    left_out: list[str] = []
    days: list[date] = []
    skipped_days: dict[str, list[date]] = {}  # by reason
    shared_days: list[date] = []

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Report":
        return msgspec.convert(stored, cls)

    def stored(self) -> dict[str, Any]:
        stored: dict[str, Any] = msgspec.to_builtins(self)
        return stored

    @property
    def imported(self) -> int:
        return self.read - sum(self.skipped.values())

    @property
    def unnamed_faults(self) -> int:
        return self.skipped.get(UNREADABLE, 0) - len(self.faults)

    def counted(self, blocks: Iterable[Block]) -> Iterator[list[Entry]]:
        for block in blocks:
            self.read += len(block.entries) + block.skipped.total()
            _add(self.skipped, block.skipped)
            _add(self.dropped, block.dropped)
            self.faults += block.faults[: NAMED_BAD_ROWS - len(self.faults)]
            yield block.entries

    def skip_day(self, day: date, reason: str, rows: int) -> None:
        _add(self.skipped, {reason: rows})
        days = self.skipped_days.setdefault(reason, [])
        if day not in days[-1:] and day not in days:
            insort(days, day)

    def facts(self) -> list[tuple[str, str]]:
        return [
            ("Rows read", f"{self.read:,}"),
            ("Rows imported", _on_days(self.imported, self.days)),
            *self._skips(),
            *((f"Events dropped as {reason}", f"{count:,}") for reason, count in self.dropped.items()),
            *([("Files not used", ", ".join(self.left_out[:10]))] if self.left_out else []),
        ]

    def warning(self) -> str:
        if not self.shared_days:
            return ""
        return f"There was data for {in_words(self.shared_days)} already. This file's visitors are added to it."

    def why_empty(self) -> str:
        skips = "".join(f" {label}: {value}." for label, value in self._skips())
        return f"{skips}{''.join(f' The first is {fault}' for fault in self.faults[:1])}"

    def _skips(self) -> Iterator[tuple[str, str]]:
        for reason, rows in self.skipped.items():
            words = _REASONS.get(reason, f"as {reason}")
            yield f"Skipped, {words}", _on_days(rows, self.skipped_days.get(reason, []))


def in_words(days: Sequence[date]) -> str:
    """Sorted days, as runs."""
    runs = [[day for _, day in run] for _, run in groupby(enumerate(days), lambda one: one[1].toordinal() - one[0])]
    if len(runs) > _NAMED_RUNS:
        return f"{len(days):,} days from {days[0]} to {days[-1]}"
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)


def _on_days(rows: int, days: Sequence[date]) -> str:
    return f"{rows:,} ({in_words(days)})" if days else f"{rows:,}"


def _add(counts: dict[str, int], more: Mapping[str, int]) -> None:
    for name, count in more.items():
        counts[name] = counts.get(name, 0) + count
