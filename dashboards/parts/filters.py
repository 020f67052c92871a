"""Filters in a URL, in words, and from the editor."""

import json
from collections.abc import Sequence
from typing import Any

from django.http import QueryDict

from dashboards.parts.columns import Column
from raah.stats import catalog, dimensions
from raah.stats.dimensions import DIMENSIONS, PROP_PREFIX
from raah.stats.parse import parse_filter
from raah.stats.query import Did, Filter, InvalidQuery, Match
from raah.stats.values import value_name, value_named

OPERATORS = {
    "is": "is",
    "is_not": "is not",
    "contains": "contains",
    "not_contains": "does not contain",
    "matches": "matches",
}
VISIT_OPERATORS = {"did": "is, at some point of the visit", "did_not": "is not, at any point of the visit"}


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


def filter_choices(metric: str) -> list[tuple[str, str]]:
    """The dimensions that a page about this metric can be filtered by."""
    choices = [
        (name, one.label) for name, one in DIMENSIONS.items() if not one.time_unit and catalog.supports(metric, name)
    ]
    return choices + [(PROP_PREFIX, "Event property")] * catalog.supports(metric, "event")


def with_filters(filters: Sequence[Filter], *added: Filter) -> list[Filter]:
    """Choosing a value replaces the earlier choice for that dimension."""
    chosen = {new.dimension for new in added if isinstance(new, Match) and new.operator == "is"}
    kept = [old for old in filters if not (isinstance(old, Match) and old.operator == "is" and old.dimension in chosen)]
    return list(dict.fromkeys([*kept, *added]))


def edited_dimension(form: QueryDict) -> str:
    dimension = form.get("add.dimension", "")
    return dimension + form.get("add.property", "").strip() if dimension == PROP_PREFIX else dimension


def with_edit(filters: Sequence[Filter], form: QueryDict) -> list[Filter]:
    """Adds the editor's filter. A second value for the same test widens it: either may match."""
    dimension, operator = edited_dimension(form), form.get("add.operator", "")
    text = form.get("add.value", "").strip()
    value: Any = text if "contains" in operator or operator == "matches" else value_named(dimension, text)
    if operator in VISIT_OPERATORS:
        return with_filters(filters, parse_filter([operator, [dimension, "is", [value]]]))
    same = [old for old in filters if isinstance(old, Match) and (old.dimension, old.operator) == (dimension, operator)]
    values = dict.fromkeys([*(value for old in same for value in old.values), value])
    return [*(old for old in filters if old not in same), parse_filter([dimension, operator, list(values)])]


def describe_filter(condition: Filter) -> tuple[str, str]:
    """The test and its values, such as ("Country is", "Sweden or Norway")."""
    match = condition.match if isinstance(condition, Did) else condition
    test = f"{Column.of(match.dimension).label} {OPERATORS[match.operator]}"
    if isinstance(condition, Did):
        test = f"Visits {'without' if condition.negated else 'with'}: {test}"
    return test, " or ".join(value_name(match.dimension, value) for value in match.values)
