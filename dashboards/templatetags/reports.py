"""The controls and notices around a report. Each reads the page's `state`."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django import template
from django.template.loader import render_to_string
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from dashboards.navigation import Link, page_url
from dashboards.parts import State, format_value
from dashboards.parts.dates import COMPARISONS, PRESETS, preset_dates
from dashboards.parts.filters import applies, editor_fields, filter_choices
from raah.intake import geoip
from raah.stats.parse import parse_filter
from raah.stats.phrases import TESTS, filter_phrases
from raah.stats.query import Filter
from raah.stats.values import value_name

register = template.Library()
register.filter("format_value", format_value)
register.filter("value_name", lambda value, dimension: value_name(dimension, value))

PLACES = {"country", "region", "city", "isp", "asn"}


@register.simple_tag(takes_context=True)
def state_fields(context: template.Context, *without: str) -> SafeString:
    """Hidden fields that keep the URL's state through a GET form, but for the keys that the form sets."""
    kept = context["state"].parameters(dict.fromkeys(without))
    fields = ((key, value) for key, values in kept.lists() for value in values)
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', fields)


@register.inclusion_tag("parts/date_picker.html", takes_context=True)
def date_picker(context: template.Context) -> dict[str, Any]:
    state: State = context["state"]
    dates = state.dates
    presets = [
        Link(
            state.url(preset_dates(name, dates.zone, state.now).parameters | {"interval": None}),
            label,
            current=name == dates.preset,
        )
        for name, (label, _) in PRESETS.items()
    ]
    comparisons = [
        Link(state.url({"compare": name}), label, current=name == state.comparison)
        for name, label in COMPARISONS.items()
    ]
    return {
        "state": state,
        "dates": dates,
        "presets": presets,
        "comparisons": comparisons,
        "back": state.url(dates.step(-1).parameters),
        "forward": dates.end <= state.now and state.url(dates.step(1).parameters),
    }


@register.inclusion_tag("parts/filter_menu.html", takes_context=True)
def filter_menu(context: template.Context) -> dict[str, Any]:
    state: State = context["state"]
    access = state.request.access
    segments = [] if access.is_shared else state.project.segments.all()
    return {
        "state": state,
        "segments": [
            Link(state.url_with_only([parse_filter(each) for each in saved.filters]), saved.name) for saved in segments
        ],
        "segments_url": segments and state.link("segments"),
    }


@register.inclusion_tag("parts/filter_editor.html", takes_context=True)
def filter_editor(context: template.Context, condition: Filter | None = None, id: int = 0) -> dict[str, Any]:
    """A form that adds a filter, or changes one."""
    state: State = context["state"]
    fields: dict[str, Any] = editor_fields(condition) if condition else {"values": [""]}
    return fields | {
        "state": state,
        "id": f"filter-values-{id}",
        "dimensions": filter_choices(state.metric, fields.get("dimension", "")),
        "tests": TESTS,
        "values_url": page_url("filter_values", state.project, state.request.access),
    }


@register.inclusion_tag("parts/filter_chips.html", takes_context=True)
def filter_chips(context: template.Context) -> dict[str, Any]:
    state: State = context["state"]
    chips = [
        {
            "condition": condition,
            "phrases": filter_phrases(condition),
            "remove": state.url_with_only([other for other in state.chosen_filters if other != condition]),
            "unused": not applies(condition, state.metric),
        }
        for condition in state.chosen_filters
    ]
    segments_url = chips and state.link("segments")
    return {"state": state, "chips": chips, "clear": state.url_with_only([]), "segments_url": segments_url}


@register.simple_block_tag(takes_context=True)
def with_notices(context: template.Context, content: SafeString) -> SafeString:
    """Runs after its content, and so knows what that content's queries left out."""
    state: State = context["state"]
    shows_places = bool(state.dimensions_shown & PLACES)
    return render_to_string("parts/notices.html", {"state": state, "content": content, "shows_places": shows_places})


@register.inclusion_tag("parts/omitted_days.html")
def omitted_days(days: Iterable[date]) -> dict[str, Any]:
    return {"days": sorted(days)}


@register.inclusion_tag("parts/places_credit.html")
def places_credit() -> dict[str, Any]:
    return {"status": geoip.status(), "url": geoip.CREDIT_URL, "text": geoip.CREDIT_TEXT}
