"""From a figure to the visits or the endpoint behind it."""

from collections.abc import Callable

from django.utils.html import format_html
from django.utils.safestring import SafeString

from dashboards.parts import Column, State
from dashboards.parts.cells import drawn, unbroken, wrapped
from dashboards.parts.filters import is_
from raah.stats.query import Filter, Row


def examples_url(state: State, metric: str, *filters: Filter, over: float | None = None) -> str | None:
    """The visits that count against a metric, if this viewer may see visits."""
    hidden = [one for one in state.filters if one not in state.chosen_filters]
    query = {"having": metric, "over": None if over is None else str(over).removesuffix(".0")}
    return state.link("visits", *hidden, *filters, query=query)


def examples_column(state: State, links: Callable[[Row], dict[str, str | None]]) -> list[Column]:
    """A column of links to example visits by their labels, or none for a viewer who may see no visits."""

    def render(row: Row) -> SafeString:
        anchors = [format_html('<a href="{}">{}</a>', url, label) for label, url in links(row).items() if url]
        return unbroken(SafeString(" · ".join(anchors)))

    return [drawn("examples", "Examples", render, "Visits that met it.")] if examples_url(state, "visits") else []


def endpoint_column(state: State) -> Column:
    def link(row: Row) -> str | None:
        return state.link("network", is_("endpoint", row["endpoint"]))

    return Column.of("endpoint", link=link, render=lambda row: wrapped(row["endpoint"]))
