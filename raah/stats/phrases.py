"""Filters in words, for pages and messages alike."""

from raah.stats import dimensions
from raah.stats.dimensions import DIMENSIONS, PROP_PREFIX
from raah.stats.query import Did, Filter
from raah.stats.values import value_name

OPERATORS = {
    "is": "is",
    "is_not": "is not",
    "contains": "contains",
    "not_contains": "does not contain",
    "matches": "matches",
}
# Where a test must hold, by the filter's first word in JSON
VISIT_SCOPES = {"did": "at some point of the visit", "did_not": "at no point of the visit"}
# What an editor of filters offers. A test of a whole visit joins its scope and its operator, as in "did:is".
SUBJECTS = {name: one.label for name, one in DIMENSIONS.items() if not one.time_unit} | {PROP_PREFIX: "Event property"}
TESTS = OPERATORS | {
    f"{scope}:{name}": f"{label}, {words}" for scope, words in VISIT_SCOPES.items() for name, label in OPERATORS.items()
}


def filter_phrases(one: Filter, most_values: int | None = None, longest: int | None = None) -> tuple[str, str, str]:
    """The test, its values and its scope, such as ("Country is", "Sweden or Norway", "")."""
    match = one.match if isinstance(one, Did) else one
    values = [value_name(match.dimension, value)[:longest] for value in match.values[:most_values]]
    values += ["…"] * (len(values) < len(match.values))
    scope = VISIT_SCOPES[one.as_json()[0]] if isinstance(one, Did) else ""
    return f"{dimensions.find(match.dimension).label} {OPERATORS[match.operator]}", " or ".join(values), scope


def filter_text(one: Filter, most_values: int | None = None, longest: int | None = None) -> str:
    return " ".join(filter_phrases(one, most_values, longest)).rstrip()
