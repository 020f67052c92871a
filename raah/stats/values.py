"""Figures and names as people read them."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from babel import Locale

UNKNOWN = "–"
_ENGLISH = Locale("en")
_NAMES: dict[str, Mapping[str, str]] = {"country": _ENGLISH.territories, "language": _ENGLISH.languages}
# For these, no value means that there was none, not that it could not be found out.
_OPTIONAL = ("utm_", "prop:", "referrer", "release", "operation", "currency")
_TIME_UNITS = {"d": 86400, "h": 3600, "min": 60, "s": 1}


def format_value(value: Any, unit: str) -> str:
    return UNKNOWN if value is None else _FORMATS.get(unit, str)(value)


def duration_text(length: timedelta | float) -> str:
    """Its largest unit and the next: `2 h 5 min`. A number is in seconds."""
    left = max(0, round(length.total_seconds() if isinstance(length, timedelta) else length))
    parts: list[tuple[int, str]] = []
    for unit, seconds in _TIME_UNITS.items():
        count, left = divmod(left, seconds)
        if count or parts:
            parts.append((count, unit))
    return " ".join(f"{count:,} {unit}" for count, unit in parts[:2] if count) or "0 s"


def percent(part: float | None, whole: float | None) -> float | None:
    """Unknown if either is, as a count can be on a day of imported totals."""
    return 100 * part / whole if part is not None and whole else None


def capped_percent(part: float | None, whole: float | None) -> float | None:
    """Two families date their rows apart, so that a part can outgrow its whole at a period's edge."""
    return min(100.0, 100 * part / whole) if part is not None and whole else None


def value_name(dimension: str, value: Any) -> str:
    if value is None:
        return "(none)" if dimension.startswith(_OPTIONAL) else "(unknown)"
    return str(_NAMES.get(dimension, {}).get(value, value)) or "(empty)"


def value_named(dimension: str, text: str) -> str | None:
    """The stored value that someone means by what they typed."""
    for blank in (None, ""):
        if text == value_name(dimension, blank):
            return blank
    names = _NAMES.get(dimension, {})
    spellings = (code for code, name in names.items() if text.casefold() in (name.casefold(), code.casefold()))
    return next(spellings, text)


def values_containing(dimension: str, text: str) -> list[str]:
    """The codes whose names hold a text, for a dimension that stores codes."""
    return [code for code, name in _NAMES.get(dimension, {}).items() if text.casefold() in f"{name}\n{code}".casefold()]


def _scaled(value: float, steps: list[tuple[float, str]]) -> str:
    """Three digits, in the largest unit that the value reaches once rounded."""
    rounded = float(f"{value:.3g}")
    size, suffix = next((step for step in steps if abs(rounded) >= step[0]), steps[-1])
    return f"{rounded / size:,.10g}{suffix}"


def _count(value: float) -> str:
    return f"{value:,.0f}" if abs(value) < 100_000 else _scaled(value, [(1e9, "B"), (1e6, "M"), (1e3, "k")])


def _percent(value: float) -> str:
    # Rounding must not turn "a few" into none, or "nearly all" into all.
    if 0 < value < 0.05:
        return "<0.1%"
    if 99.95 <= value < 100:
        return ">99.9%"
    return f"{value:,.1f}".removesuffix(".0") + "%"


def _ms(value: float) -> str:
    if abs(value) < 999.5:
        return f"{value:.0f} ms"
    if abs(value) < 59_950:
        return f"{value / 1000:.{2 if abs(value) < 9995 else 1}f} s"
    return _seconds(value / 1000)


def _seconds(value: float) -> str:
    return f"{'-' * (value < -0.5)}{duration_text(abs(value))}"


_FORMATS: dict[str, Callable[[float], str]] = {
    "count": _count,
    "percent": _percent,
    "ms": _ms,
    "seconds": _seconds,
    "bytes": lambda value: _scaled(round(value), [(1e12, " TB"), (1e9, " GB"), (1e6, " MB"), (1e3, " kB"), (1, " B")]),
    "score": "{:.3f}".format,
    "number": "{:,.2f}".format,
    "money": "{:,.2f}".format,
}
NUMERIC_UNITS = frozenset(_FORMATS)
