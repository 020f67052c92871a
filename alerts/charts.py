"""Drawings as plain SVG, since a status page has no script and an incident keeps its chart for good."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.timezone import localtime

from alerts.availability import Tally
from raah.stats.values import duration_text, format_value

Point = tuple[datetime, float | None]
WIDTH, HEIGHT = 1000, 100
MOST_POINTS = 240


class Shape(NamedTuple):
    x: float
    width: float


def thinned(points: Sequence[Point], pick: Callable[..., float | None] = max) -> list[Point]:
    """Keeps the extreme of each stretch, so that no spike is lost."""
    size = math.ceil(len(points) / MOST_POINTS) or 1
    stretches = (points[start : start + size] for start in range(0, len(points), size))
    return [(some[-1][0], pick((value for _, value in some if value is not None), default=None)) for some in stretches]


@dataclass(frozen=True)
class Chart:
    """One line over time, for alerts/chart.html. It is broken where there is no value."""

    label: str
    unit: str
    points: Sequence[Point]
    limits: Sequence[float] = ()
    marked: Sequence[tuple[datetime, datetime]] = ()

    @property
    def has_values(self) -> bool:
        return any(value is not None for _, value in self.points)

    @property
    def top(self) -> float:
        highest = max([*(value for _, value in self.points if value is not None), *self.limits, 0]) or 1
        power = 10.0 ** math.floor(math.log10(highest))
        return next(step * power for step in (1, 2, 3, 4, 6, 8, 10) if step * power >= highest * 0.9999)

    @property
    def scale(self) -> list[str]:
        return [format_value(value, self.unit) for value in (self.top, 0)]

    @property
    def times(self) -> list[str]:
        start, end = self.points[0][0], self.points[-1][0]
        return [_when(at) for at in (start, start + (end - start) / 2, end)]

    @property
    def path(self) -> str:
        top = self.top
        runs = (list(run) for known, run in groupby(self.points, lambda point: point[1] is not None) if known)
        # "h0" makes a lone point show as a dot.
        return "".join(
            "M" + " ".join(f"{self._x(at):.1f},{_y(value or 0, top)}" for at, value in run) + "h0" for run in runs
        )

    @property
    def limit_heights(self) -> list[str]:
        return [_y(limit, self.top) for limit in self.limits]

    @property
    def bands(self) -> list[Shape]:
        return [Shape(round(self._x(a), 1), round(max(self._x(b) - self._x(a), 2), 1)) for a, b in self.marked]

    @property
    def hints(self) -> SafeString:
        """Invisible columns that tell their value on hover."""
        width = round(WIDTH / len(self.points), 1)
        columns = (
            (round(self._x(at) - width / 2, 1), width, _when(at), format_value(value, self.unit))
            for at, value in self.points
            if value is not None
        )
        column = '<rect x="{}" width="{}" height="100"><title>{}: {}</title></rect>'
        return format_html('<g class="hints">{}</g>', format_html_join("", column, columns))

    def _x(self, at: datetime) -> float:
        start, end = self.points[0][0], self.points[-1][0]
        return WIDTH * min(max((at - start) / (end - start), 0), 1) if end > start else WIDTH / 2


def _y(value: float, top: float) -> str:
    return f"{HEIGHT * (1 - max(value, 0) / top):.1f}"


def _when(at: datetime) -> str:
    local = localtime(at)
    return f"{local.day} {local:%b %H:%M}"


def bars(tallies: Sequence[Tally], label: str, degrades: bool = False) -> SafeString:
    """One bar for each hour or day. Its time without data stays grey, from the top down."""
    name = _day if tallies[0].seconds > 3600 else _when
    parts = (
        (_describe(name(tally.start), tally, degrades), 10 * index + 1, _filling(tally, 10 * index + 1, degrades))
        for index, tally in enumerate(tallies)
    )
    return format_html(
        '<svg class="bars" viewBox="0 0 {} 30" preserveAspectRatio="none" role="img" aria-label="{}">{}</svg>',
        10 * len(tallies),
        label,
        format_html_join("", '<g><title>{}</title><rect x="{}" width="8" height="30"/>{}</g>', parts),
    )


def _day(at: datetime) -> str:
    local = localtime(at)
    return f"{local.day} {local:%b %Y}"


def _describe(when: str, tally: Tally, degrades: bool) -> str:
    if tally.no_data >= tally.seconds:
        return f"{when}: no data"
    lengths = {"degraded" if degrades else "down": tally.bad, "maintenance": tally.maintenance}
    notes = [f"{name} {duration_text(seconds)}" for name, seconds in lengths.items() if seconds]
    notes += [f"no data {duration_text(tally.no_data)}"] * (tally.no_data >= 1)
    return f"{when}: " + ", ".join([tally.uptime_text] * (tally.uptime is not None) + notes)


def _filling(tally: Tally, x: int, degrades: bool) -> str:
    if tally.no_data >= tally.seconds:
        return ""
    if tally.bad:
        tone = "warn" if degrades or (tally.uptime or 0) >= 99 else "bad"
    else:
        tone = "info" if tally.maintenance else "good"
    height = max(4, round(30 * (1 - tally.no_data / tally.seconds)))
    return format_html('<rect class="{}" x="{}" y="{}" width="8" height="{}"/>', tone, x, 30 - height, height)
