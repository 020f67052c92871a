"""Web Vitals: how they stand, whom they hurt and why."""

from functools import partial
from typing import Any

from django.http import HttpResponse

from dashboards.experience.histogram import Histogram, rating_shares
from dashboards.experience.links import examples_column, examples_url
from dashboards.experience.timings import VITAL_PARTS, Phases, TimeSplit, parts_column
from dashboards.parts import Breakdown, Column, State, Tabs, Tiles, TimeChart, render_report, report_view, share_bar
from dashboards.parts.cells import clipped, drawn, wrapped
from dashboards.parts.charts import Line
from dashboards.parts.columns import columns_of
from dashboards.parts.filters import is_
from raah.stats.catalog import MAX_ROWS, pinned
from raah.stats.parse import MAX_VALUES
from raah.stats.query import Row
from raah.stats.values import value_name
from raah.store.tables import VITALS

# The vitals that a browser can blame on an element, and what that element is
ELEMENTS = {
    "lcp": "The largest element of each view, which is what LCP waits for.",
    "inp": "The element of each view’s slowest click or key press.",
    "cls": "The element that moved most in each view. The cause is often what appeared above it.",
}
AUDIENCES = {"Devices": "device", "Browsers": "browser", "Countries": "country", "Systems": "os", "Releases": "release"}


class RatingChart(TimeChart):
    def _series(self, line: Line, place: int, count: int) -> dict[str, Any]:
        return super()._series(line, place, count) | {"colour": ("good-fill", "bad-fill")[place]}


@report_view("lcp_p75", shareable=True)
def vitals(state: State) -> HttpResponse:
    percentiles = [f"{vital}_p75" for vital in VITALS]
    metric = state.choice("vital", percentiles)
    vital = metric.removesuffix("_p75")
    places = {"Pages": _places(state, vital, "page"), "Routes": _places(state, vital, "route")}
    audiences = {label: _audience(state, vital, dimension) for label, dimension in AUDIENCES.items()}
    context = {
        "name": vital.upper(),
        "tiles": Tiles(state, "tiles", percentiles, chooses="vital", note=_samples_note),
        "chart": TimeChart(state, "chart", [metric]),
        "histogram": Histogram(state, "distribution", vital),
        "ratings": RatingChart(state, "ratings", [f"{vital}_good", f"{vital}_poor"], short=True),
        "places": Tabs(state, "places", f"Where {vital.upper()} hurts most", places),
        "elements": _elements(state, vital) if vital in ELEMENTS else None,
        "element_meaning": ELEMENTS.get(vital),
        "split": _split(state, vital),
        "audiences": Tabs(state, "audiences", "For whom", audiences),
        "examples": examples_url(state, metric),
    }
    return render_report(state, "experience/vitals.html", context)


def _samples_note(column: Column, row: Row) -> str:
    count = row[column.samples] or 0
    return f"{count:,} sample{'s' * (count != 1)}" if count else "no samples"


def _figures(state: State, vital: str, dimension: str, hurt: Column, *extras: Column) -> list[Column]:
    """What a table shows beside the harm done."""

    def examples(row: Row) -> dict[str, str | None]:
        # The poor ones, where there are any.
        over = None if row[f"{vital}_poor"] else VITALS[vital][0]
        url = examples_url(state, f"{vital}_p75", is_(dimension, row[dimension]), over=over)
        return {"See visits": url if row[hurt.key] else None}

    labels = {"samples": "Samples", "p75": "p75", "good": "Good", "poor": "Poor"}
    figures = [Column.of(f"{vital}_{name}", label=label) for name, label in labels.items()]
    return [*figures, *extras, *examples_column(state, examples)]


def _hurt(vital: str, whom: str = "visitors") -> Column:
    return Column.of(f"{vital}_slow_{whom}", label=f"{whom.title()} hurt")


def _places(state: State, vital: str, dimension: str) -> Breakdown:
    meaning = "The element behind most of the views that are short of good."
    element = [Column("element", "Element at fault", description=meaning, render=_element_name)] * (vital in ELEMENTS)
    hurt, extend = _hurt(vital), partial(_add_elements, vital, dimension) if element else None
    # There are many pages, so only those that are shown get a percentile.
    beside = _figures(state, vital, dimension, hurt, *element, *_parts_columns(vital))
    table = Breakdown(
        state, dimension, [hurt], beside=beside, extend=extend, full=True, limit=15, empty=_no_samples(vital)
    )
    table.beside += columns_of(VITAL_PARTS.get(vital, ()))
    return table


def _elements(state: State, vital: str) -> Breakdown:
    name = Column.of("target", render=lambda row: wrapped(value_name("target", row["target"])))
    # Summaries know elements only by route, and visitors do not add up over routes.
    hurt = _hurt(vital, "views")
    # One selector names different elements on different pages, so its time is split only within one.
    if pinned(state.filters).isdisjoint({"page", "route"}):
        return _short_table(state, vital, name, hurt)
    table = _short_table(state, vital, name, hurt, *_parts_columns(vital))
    table.leading += columns_of(VITAL_PARTS.get(vital, ()))
    return table


def _audience(state: State, vital: str, dimension: str) -> Breakdown:
    ratings = drawn("ratings", "Ratings", lambda row: share_bar(rating_shares(vital, row)))
    return _short_table(state, vital, Column.of(dimension), _hurt(vital), ratings)


def _short_table(state: State, vital: str, name: Column, hurt: Column, *extras: Column) -> Breakdown:
    """Of a dimension with few values, which one query answers whole."""
    figures = _figures(state, vital, name.key, hurt, *extras)
    return Breakdown(state, name, [hurt, *figures], limit=8, empty=_no_samples(vital))


def _element_name(row: Row) -> str:
    """A selector ends in the element itself, so a long one loses its start."""
    selector = row["element"] or ""
    return clipped(selector if len(selector) <= 24 else f"…{selector[-23:]}", selector)


def _parts_columns(vital: str) -> list[Column]:
    return [parts_column(VITAL_PARTS[vital])] if vital in VITAL_PARTS else []


def _add_elements(vital: str, dimension: str, state: State, rows: list[Row]) -> None:
    slow, values = f"{vital}_slow_views", [row[dimension] for row in rows]
    chosen = state.narrowed(is_(dimension, *values)) if len(values) <= MAX_VALUES else state
    found = chosen.rows([slow], [dimension, "target"], limit=MAX_ROWS)
    worst = {row[dimension]: row["target"] for row in reversed(found) if row[slow] and row["target"]}
    for row in rows:
        row["element"] = worst.get(row[dimension])


def _split(state: State, vital: str) -> TimeSplit | None:
    if vital == "ttfb":
        return Phases(state.narrowed(is_("kind", "document")), "split")
    return TimeSplit(state, "split", VITAL_PARTS[vital], f"{vital}_samples") if vital in VITAL_PARTS else None


def _no_samples(vital: str) -> str:
    reasons = {"inp": " It takes a click or a key press.", "cls": " Only Chromium’s browsers measure it."}
    return f"No {vital.upper()} samples in this period.{reasons.get(vital, '')}"
