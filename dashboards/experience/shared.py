"""What the pages on experience and errors have in common."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime

from django.utils.dateformat import format as format_date
from django.utils.html import format_html
from django.utils.safestring import SafeString

from dashboards.parts import Column, State
from dashboards.parts.filters import applies
from raah.intake import counts
from raah.intake.models import Reason
from raah.stats.query import Filter, Match, Row
from raah.stats.values import UNKNOWN

NOTHING = format_html('<span class="unknown">{}</span>', UNKNOWN)


def is_(dimension: str, *values: str | int | None) -> Match:
    return Match(dimension, "is", values)


def pinned_value(state: State, dimension: str) -> str | None:
    """The one value to which the page's filters hold a dimension."""
    for one in state.filters:
        if isinstance(one, Match) and (one.dimension, one.operator, len(one.values)) == (dimension, "is", 1):
            return None if one.values[0] is None else str(one.values[0])
    return None


def without(state: State, *dimensions: str) -> list[Filter]:
    """The URL's filters, but for those on some dimensions."""
    return [one for one in state.chosen_filters if not (isinstance(one, Match) and one.dimension in dimensions)]


def for_metric(state: State, metric: str) -> State:
    """The same page with only the filters that a metric can take, as the base of a share needs."""
    wider = copy(state)
    wider.filters = [one for one in state.filters if applies(one, metric)]
    return wider


def examples_url(state: State, metric: str, *filters: Filter, over: float | None = None) -> str | None:
    """The visits that count against a metric, if this viewer may see visits."""
    hidden = [one for one in state.filters if one not in state.chosen_filters]
    query = {"having": metric, "over": None if over is None else str(over).removesuffix(".0")}
    return state.link("visits", *hidden, *filters, query=query)


def examples_column(state: State, links: Callable[[Row], dict[str, str | None]]) -> list[Column]:
    """A column of links to example visits by their labels, or none for a viewer who may see no visits."""

    def render(row: Row) -> SafeString:
        anchors = [format_html('<a href="{}">{}</a>', url, label) for label, url in links(row).items() if url]
        return format_html('<span class="nowrap">{}</span>', SafeString(" · ".join(anchors)))

    return [drawn("examples", "Examples", render, "Visits that met it.")] if examples_url(state, "visits") else []


def drawn(key: str, label: str, render: Callable[[Row], str], description: str = "") -> Column:
    """A column with no value to sort or download."""
    return Column(key, label, description=description, render=render, sortable=False, in_csv=False)


def clipped(text: str | None, whole: str = "") -> SafeString:
    """A long name in a cell that must stay narrow."""
    return format_html('<span class="clipped" title="{}">{}</span>', whole or text, text) if text else NOTHING


def wrapped(text: str) -> SafeString:
    """A row's name that breaks rather than lose its end, which tells endpoints and elements apart."""
    return format_html('<span class="wrapped" title="{0}">{0}</span>', text)


def endpoint_column(state: State) -> Column:
    def link(row: Row) -> str | None:
        return state.link("network", is_("endpoint", row["endpoint"]))

    return Column.of("endpoint", link=link, render=lambda row: wrapped(row["endpoint"]))


def moment(state: State, instant: datetime, seconds: bool = False) -> str:
    local = state.dates.local(instant)
    year = "" if local.year == state.now.year else " Y"
    return format_date(local, f"j M{year}, H:i{':s' * seconds}")


def held_back(state: State, kinds: Sequence[str]) -> list[tuple[str, int]]:
    """How many requests or errors the script counted and did not send on the page's days."""
    totals = counts.totals(state.project, state.dates.first_day, state.dates.last_day)
    return [(total.detail, total.events) for total in totals if total.reason == Reason.CAPPED and total.detail in kinds]


def share(part: float | None, whole: float | None) -> float | None:
    """In percent. Two families date their rows apart, so that a part can outgrow its whole at a period's edge."""
    return min(100.0, 100 * part / whole) if part is not None and whole else None
