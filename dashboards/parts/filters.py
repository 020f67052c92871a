"""Filters in a URL, and to and from the editor."""

import json
from collections.abc import Sequence
from typing import Any

from django.http import QueryDict

from raah.stats import catalog, dimensions
from raah.stats.dimensions import PROP_PREFIX
from raah.stats.parse import parse_filter
from raah.stats.phrases import SUBJECTS
from raah.stats.query import Did, Filter, InvalidQuery, Match
from raah.stats.values import value_name, value_named


def is_(dimension: str, *values: str | int | None) -> Match:
    return Match(dimension, "is", values)


def encode_filter(condition: Filter) -> str:
    return json.dumps(condition.as_json(), ensure_ascii=False, separators=(",", ":"))


def decode_filter(text: str) -> Filter:
    try:
        return parse_filter(json.loads(text))
    except (ValueError, RecursionError):
        raise InvalidQuery("It is not valid JSON.") from None


def applies(condition: Filter, metric: str) -> bool:
    return isinstance(condition, Did) or catalog.supports(metric, condition.dimension)


def for_visits(condition: Filter) -> Filter:
    if isinstance(condition, Did):
        return condition
    picks_pages = condition.dimension in ("page", "route") and condition.operator in ("is", "contains", "matches")
    return Did(condition) if picks_pages or dimensions.find(condition.dimension).of_custom_events else condition


def filter_choices(metric: str, also: str = "") -> list[tuple[str, str]]:
    """The dimensions that a page about this metric can be filtered by."""
    return [
        (name, label)
        for name, label in SUBJECTS.items()
        if name == also or catalog.supports(metric, "event" if name == PROP_PREFIX else name)
    ]


def with_filters(filters: Sequence[Filter], *added: Filter) -> list[Filter]:
    """Choosing a value replaces the earlier choice for that dimension."""
    chosen = {new.dimension for new in added if isinstance(new, Match) and new.operator == "is"}
    kept = [old for old in filters if not (isinstance(old, Match) and old.operator == "is" and old.dimension in chosen)]
    return list(dict.fromkeys([*kept, *added]))


def edited_dimension(form: QueryDict) -> str:
    dimension = form.get("add.dimension", "")
    return dimension + form.get("add.property", "").strip() if dimension == PROP_PREFIX else dimension


def with_edit(filters: Sequence[Filter], form: QueryDict) -> list[Filter]:
    """Adds the editor's filter, or puts it in the place of the one that it `replaces`. No value removes that one.

    A second value for the same test widens it: either may match.
    """
    dimension, (scope, _, operator) = edited_dimension(form), form.get("add.operator", "").rpartition(":")
    texts = [text.strip() for text in form.getlist("add.value") if text.strip()]
    values: list[Any] = [value_named(dimension, text) if operator in ("is", "is_not") else text for text in texts]
    kept = [old for old in filters if encode_filter(old) != form.get("add.replaces")]
    if not values:
        return kept
    if not scope:
        same = [
            old for old in kept if isinstance(old, Match) and (old.dimension, old.operator) == (dimension, operator)
        ]
        kept = [old for old in kept if old not in same]
        values = [*(value for old in same for value in old.values), *values]
    match = [dimension, operator, list(dict.fromkeys(values))]
    place = next((at for at, old in enumerate(filters) if old not in kept), len(kept))
    return list(dict.fromkeys([*kept[:place], parse_filter([scope, match] if scope else match), *kept[place:]]))


def editor_fields(condition: Filter) -> dict[str, Any]:
    """What the editor starts with, to change a filter."""
    match = condition.match if isinstance(condition, Did) else condition
    is_property = match.dimension.startswith(PROP_PREFIX)
    named = match.operator in ("is", "is_not")
    return {
        "replaces": encode_filter(condition),
        "dimension": PROP_PREFIX if is_property else match.dimension,
        "property": match.dimension.removeprefix(PROP_PREFIX) if is_property else "",
        "operator": f"{condition.as_json()[0]}:" * isinstance(condition, Did) + match.operator,
        "values": [value_name(match.dimension, value) if named else value for value in match.values],
    }
