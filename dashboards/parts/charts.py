import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils.dateformat import format as format_date

from dashboards.navigation import Link
from dashboards.parts.bars import SERIES_COLOURS
from dashboards.parts.breakdowns import nothing_found
from dashboards.parts.columns import Column, columns_of, needed_by
from dashboards.parts.dates import Dates, bucket_start
from dashboards.parts.filters import encode_filter
from dashboards.parts.markers import Marker, note_markers, release_markers
from dashboards.parts.part import Part
from dashboards.parts.state import State
from raah.stats.query import Filter, Match, Row
from raah.stats.rows import purged_days
from raah.stats.values import value_name
from raah.store.tables import ACTIONS

TITLES = {
    "minute": "D j M, H:i",
    "hour": "D j M, H:i",
    "day": "D j M Y",
    "week": r"\W\e\e\k \o\f j M Y",
    "month": "F Y",
}
TICKS = {"minute": "H:i", "hour": "H:i", "day": "j M", "week": "j M", "month": "M Y"}
MAX_LINES = 5


@dataclass(frozen=True)
class Line:
    label: str
    column: Column
    rows: list[Row]  # one a bucket


class TimeChart(Part):
    """Metrics of one unit over time, or with `by`, one metric for a dimension's top values (or the given `values`).

    A single line is drawn against the comparison. `markers` replace the usual ones: notes and new releases.
    """

    template = "parts/chart.html"

    def __init__(
        self,
        state: State,
        id: str,
        metrics: Sequence[str | Column],
        *,
        by: str = "",
        values: Sequence[Any] = (),
        markers: Sequence[Marker] | None = None,
        short: bool = False,
    ) -> None:
        super().__init__(state, id)
        self.columns = columns_of(metrics)
        self.by = by
        self.values = values
        self.markers = markers
        self.short = short
        usual = state.dates.interval
        if usual == "hour" and state.dates.whole_days and purged_days(state.project, ACTIONS, state.period):
            usual = "day"  # A day that keeps only totals has no hours.
        self.interval = state.choice("interval", [usual, *state.dates.intervals])
        self.time = f"time:{self.interval}"

    def context(self) -> dict[str, Any]:
        state, first = self.state, self.columns[0]
        buckets, lines = self._lines()
        if not buckets:
            return {"empty": "This figure cannot take these filters."}
        if all(row[line.column.key] is None for line in lines for row in line.rows):
            return {"empty": "Nothing in this period."}
        starts = [max(self._instant(row), state.dates.start) for row in buckets]
        bounds = [*starts, state.dates.end]
        begun = bisect_right(starts, state.now)
        series = [self._series(line, place, begun) for place, line in enumerate(lines)]
        legend = [(line["label"], line["colour"], False) for line in series] if len(lines) > 1 or self.by else []
        if len(lines) == 1 and not self.by and state.comparison != "off":
            earlier = state.dates.earlier(state.comparison)
            rows = self.buckets(earlier)
            if any(row[first.key] for row in rows):
                before = self._series(Line(first.label, first, rows), 0, len(buckets))
                series.append(before | {"titles": [self._title(row) for row in rows]})
                legend = [(state.dates.span, SERIES_COLOURS[0], False), (earlier.span, SERIES_COLOURS[0], True)]
        for line in series:
            line["values"] = (line["values"] + [None] * len(buckets))[: len(buckets)]
        markers = [*note_markers(state), *release_markers(state, self.time)] if self.markers is None else self.markers
        data = {
            "unit": first.unit,
            "ticks": [self._tick(row) for row in buckets],
            "titles": [self._title(row) for row in buckets],
            "bounds": [state.dates.local(bound).isoformat() for bound in bounds],
            "unfinished": begun - 1 if bounds[0] <= state.now < bounds[-1] else None,
            "series": series,
            "markers": [
                {"bucket": bisect_right(starts, marker.at) - 1, "label": marker.label, "kind": marker.kind}
                for marker in markers
                if bounds[0] <= marker.at < bounds[-1]
            ],
            "thresholds": [
                {"value": value, "label": label, "colour": colour}
                for value, label, colour in zip(
                    first.thresholds or (), ("Needs work", "Poor"), ("warn", "bad"), strict=False
                )
            ],
            "actions": [{"label": label, "url": url} for label, url in self.actions().items() if url],
        }
        intervals = [
            Link(state.url({"interval": name}), name.title(), current=name == self.interval)
            for name in state.dates.intervals
        ]
        return {
            "data": json.dumps(data),
            "label": ", ".join(line.label for line in lines),
            "legend": legend,
            "intervals": intervals,
            "tools": [] if self.short else self._tools(),
        }

    def csv_rows(self) -> Iterator[list[Any]]:
        buckets, lines = self._lines()
        yield [self.interval.title(), *(line.label if self.by else line.column.csv_label for line in lines)]
        for place, bucket in enumerate(buckets):
            if self._instant(bucket) <= self.state.now:
                yield [bucket[self.time], *(line.rows[place][line.column.key] for line in lines)]

    def buckets(self, dates: Dates) -> list[Row]:
        return self.state.rows(needed_by(self.columns), [self.time], dates=dates)

    def subject(self) -> tuple[str, list[Filter]] | None:
        """The metric and the filters by which Explain and alerts know what is charted."""
        return self.columns[0].key, self.state.filters

    def actions(self) -> dict[str, str | None]:
        """Offered for a selected stretch, whose dates are added."""
        return {"Explain": self._link("explain"), "Zoom in": self.state.url({"interval": None})}

    def _link(self, url_name: str) -> str | None:
        if not (subject := self.subject()):
            return None
        return self.state.link(url_name, query={"metric": subject[0], "filter": [*map(encode_filter, subject[1])]})

    def _lines(self) -> tuple[list[Row], list[Line]]:
        state, first, by = self.state, self.columns[0], self.by
        metrics = needed_by(self.columns)
        buckets = self.buckets(state.dates)
        if not by:
            return buckets, [Line(column.label, column, buckets) for column in self.columns]
        values = self.values or [row[by] for row in state.rows([first.samples or first.key], [by], limit=MAX_LINES)]
        narrowed = state.narrowed(Match(by, "is", tuple(values)))
        rows = narrowed.rows(metrics, [self.time, by], limit=10_000) if values else []
        found, nothing = {(row[self.time], row[by]): row for row in rows}, nothing_found(state, metrics)
        return buckets, [
            Line(value_name(by, value), first, [found.get((bucket[self.time], value), nothing) for bucket in buckets])
            for value in values
        ]

    def _series(self, line: Line, place: int, count: int) -> dict[str, Any]:
        column, rows = line.column, line.rows[:count]
        return {
            "label": line.label,
            "colour": SERIES_COLOURS[place % len(SERIES_COLOURS)],
            "values": [row[column.key] for row in rows],
            "texts": [column.text(row) + (" (few samples)" if column.has_few(row) else "") for row in rows],
        }

    def _tools(self) -> list[Link]:
        tools = [
            (self._link("explain"), "Explain", "search"),
            (self._link("alerts:new_rule"), "Alert", "bell"),
            (self.state.link("notes"), "Notes", "flag"),
        ]
        here = self.state.request.path
        return [Link(url, label, icon) for url, label, icon in tools if url and url.partition("?")[0] != here]

    def _instant(self, row: Row) -> datetime:
        return bucket_start(row[self.time], self.state.dates.zone)

    def _title(self, row: Row) -> str:
        return format_date(self.state.dates.local(self._instant(row)), TITLES[self.interval])

    def _tick(self, row: Row) -> str:
        dates = self.state.dates
        start = dates.local(self._instant(row))
        new_day = self.interval == "hour" and start.hour == 0 and dates.first_day != dates.last_day
        return format_date(start, "j M" if new_day else TICKS[self.interval])
