"""Reads periods and filters as the API, the pages' addresses and saved rules spell them."""

from datetime import date, datetime
from typing import Any, get_args

from raah.stats import dimensions
from raah.stats.query import Did, Filter, InvalidQuery, Match, Operator, Period, Value

MAX_FILTERS = 30
MAX_VALUES = 1000
MAX_VALUE_LENGTH = 4000
# Well inside what ClickHouse's Date holds, in any time zone.
EARLIEST, LATEST = date(1971, 1, 1), date(2148, 12, 31)

_OPERATORS = get_args(Operator)


def parse_period(start: Any, end: Any) -> Period:
    return Period(_bound("from", start), _bound("to", end))


def parse_filters(raw: Any) -> tuple[Filter, ...]:
    if not isinstance(raw, list | tuple) or len(raw) > MAX_FILTERS:
        raise InvalidQuery(f"filters must be a list of at most {MAX_FILTERS} filters.")
    return tuple(map(parse_filter, raw))


def parse_filter(raw: Any) -> Filter:
    match raw:
        case ["did" | "did_not" as verb, inner]:
            action = _match(inner)
            if "traffic" not in dimensions.find(action.dimension).groups:
                raise InvalidQuery(f"{verb} looks at actions, which have no dimension {action.dimension}.")
            return Did(action, negated=verb == "did_not")
        case _:
            return _match(raw)


def _match(raw: Any) -> Match:
    match raw:
        case [str(name), operator, [*values]]:
            name = _text(name)
            dimension = dimensions.find(name)
        case _:
            raise InvalidQuery('A filter is [dimension, operator, [values]], or ["did", filter].')
    if dimension.time_unit:
        raise InvalidQuery(f"{name} cannot be filtered: set from and to instead.")
    if operator not in _OPERATORS:
        raise InvalidQuery(f"There is no operator {str(operator)[:40]!r}. Use one of {', '.join(_OPERATORS)}.")
    if not 0 < len(values) <= MAX_VALUES:
        raise InvalidQuery(f"The filter on {name} needs 1 to {MAX_VALUES} values.")
    exact = operator in ("is", "is_not")
    return Match(name, operator, tuple(_value(name, value, exact, dimension.numeric) for value in values))


def _value(name: str, value: Any, exact: bool, numeric: bool) -> Value:
    if value is None:
        if not exact:
            raise InvalidQuery(f"In the filter on {name}, null is a value only for is and is_not.")
        return None
    if not isinstance(value, str | int | float):
        raise InvalidQuery(f"The values of the filter on {name} must be text, numbers or null.")
    # A property's 3 or true is stored as that text, and so is 3.0.
    text = _text(value) if isinstance(value, str) else str(value).lower().removesuffix(".0")
    if not (numeric and exact):
        return text
    if not (text.isdecimal() and len(text) <= 10 and int(text) < 2**32):
        raise InvalidQuery(f"{name} is a whole number, which {text[:40]!r} is not.")
    return int(text)


def _text(value: str) -> str:
    if len(value) > MAX_VALUE_LENGTH:
        raise InvalidQuery(f"A filter's text can have at most {MAX_VALUE_LENGTH} characters.")
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _bound(name: str, raw: Any) -> date:
    try:
        bound = date.fromisoformat(raw) if len(raw) <= 10 else datetime.fromisoformat(raw)
    except (TypeError, ValueError):
        raise InvalidQuery(f"{name} must be a date such as 2026-03-01, or an ISO 8601 instant.") from None
    if isinstance(bound, datetime) and bound.tzinfo is None:
        raise InvalidQuery(f"{name} needs an offset, as in 2026-03-01T12:00:00Z.")
    if not EARLIEST.year <= bound.year <= LATEST.year:
        raise InvalidQuery(f"{name} must lie between {EARLIEST} and {LATEST}.")
    return bound
