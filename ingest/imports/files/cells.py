"""Texts and numbers, as databases dump them and spreadsheets spell them."""

import re

from ingest.imports.files.sheets import BadRow
from ingest.steps.labels import clean

_NULLS = frozenset(("\\N", "NULL", "(not set)"))
_WHOLE = re.compile(r"(\d{1,3}(?:([.,'’\s])\d{3})(?:\2\d{3}){0,3}|\d{1,15})(?:[.,]0+)?", re.ASCII)
_SCIENTIFIC = re.compile(r"(\d)[.,]?(\d{0,15})[Ee]\+?(\d\d?)", re.ASCII)


def text_in(cell: str) -> str:
    text = cell.strip()
    return "" if text in _NULLS else text


def count_in(cell: str, column: str) -> int:
    """No count has a fraction, so a point or a comma before three digits can only group thousands."""
    match = _WHOLE.fullmatch(" ".join(cell.split()))
    if match:
        return int(match[1].replace(match[2] or " ", ""))
    if scientific := _SCIENTIFIC.fullmatch(cell.strip()):
        digits, places = scientific[1] + scientific[2], int(scientific[3]) + 1
        if len(digits) < places:
            raise BadRow(f"{column} is {quoted(cell)}, which a spreadsheet may have rounded.")
        if not digits[places:].strip("0"):
            return int(digits[:places])
    raise BadRow(f"{column} is {quoted(cell)}, which is not a whole number.")


def measurement_in(cell: str, column: str) -> float | None:
    """Umami keeps one decimal of a time and four of a score, so three digits after a comma may be either."""
    text = text_in(cell)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise BadRow(f"{column} is {quoted(cell)}, where the comma may mark thousands or decimals.")
    try:
        return float(text.replace(",", ".")) if text else None
    except ValueError:
        raise BadRow(f"{column} is {quoted(cell)}, which is not a number.") from None


def quoted(cell: str) -> str:
    return f"“{clean(' '.join(cell.split()), 40)}”" if cell.strip() else "empty"
