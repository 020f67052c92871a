"""Small drawings, as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from raah.stats.values import format_value

SERIES_COLOURS = [f"series-{number}" for number in range(1, 7)]
RATING_COLOURS = {"good": "good-fill", "warn": "warn-fill", "bad": "bad-fill"}


@dataclass(frozen=True)
class Share:
    label: str
    value: float | None
    colour: str = ""  # good, warn or bad; by default the next series colour


def share_bar(shares: Sequence[Share], unit: str = "percent", total: float = 0, legend: bool = False) -> SafeString:
    """Stacks the shares in one bar. They fill it, unless a larger `total` is given, as for bars on one scale."""
    whole = max(total, sum(share.value or 0 for share in shares))
    pieces, x = [], 0.0
    for place, share in enumerate(shares):
        width = 100 * (share.value or 0) / whole if whole else 0
        colour = RATING_COLOURS.get(share.colour, share.colour) or SERIES_COLOURS[place % len(SERIES_COLOURS)]
        text = format_value(share.value, unit)
        pieces.append({"label": share.label, "text": text, "colour": colour, "x": f"{x:.2f}", "width": f"{width:.2f}"})
        x += width
    summary = ", ".join(f"{piece['label']} {piece['text']}" for piece in pieces)
    return render_to_string("parts/share_bar.html", {"pieces": pieces, "summary": summary, "legend": legend})


def sparkline(values: Sequence[float | None], label: str = "Trend", colour: str = "series-1") -> SafeString:
    """A line from zero up, with a gap at each unknown value."""
    top = max((value for value in values if value), default=1)
    path = []
    for place, value in enumerate(values):
        if value is not None:
            point = f"{100 * place / max(1, len(values) - 1):.1f} {20 - 20 * value / top:.1f}"
            path.append(f"L{point}" if place and values[place - 1] is not None else f"M{point}h0")
    return format_html(
        '<svg class="sparkline ink-{}" viewBox="0 0 100 20" preserveAspectRatio="none" role="img" aria-label="{}">'
        '<path d="{}"/></svg>',
        RATING_COLOURS.get(colour, colour),
        label,
        "".join(path),
    )
