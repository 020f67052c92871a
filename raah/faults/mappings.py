"""Decodes a source map's `mappings` (ECMA-426), a piece at a time, so that a large map needs little memory."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raah.errors import RaahError

PIECE = 1 << 18

Numbers = NDArray[np.int64]

_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_CONTINUES, _COMMA, _SEMICOLON = 32, 64, 65
_DIGITS = bytes.maketrans(_ALPHABET + b",;", bytes(range(66)))
_STRAY = re.compile(r"[^A-Za-z0-9+/,;]")
_SEPARATOR = re.compile(r"[,;]")
_FIELDS = ("generated column", "source index", "original line", "original column", "name index")


class BadSourceMap(RaahError):
    code = "invalid_source_map"


class Segments(NamedTuple):
    """One entry a segment. Positions count from 0, and a field that a segment lacks is -1."""

    line: Numbers
    column: Numbers
    source: Numbers
    original_line: Numbers
    original_column: Numbers
    name: Numbers


def decode(mappings: str, sources: int, names: int) -> Iterator[Segments]:
    """Raises BadSourceMap at the first fault."""
    if stray := _STRAY.search(mappings):
        raise _bad(f"the character {stray[0]!a} at offset {stray.start()}, which is not Base64")
    if mappings.startswith(",") or mappings.endswith(",") or any(pair in mappings for pair in (",,", ";,", ",;")):
        raise _bad("an empty segment")
    # The line, and then each field's running total
    carried = [0] * 6
    limits = (2**31, sources, 2**31, 2**31, names)
    start = 0
    while start < len(mappings):
        separator = _SEPARATOR.search(mappings, start + PIECE)
        end = separator.end() if separator else len(mappings)
        if end - start > 2 * PIECE:
            raise _bad("a segment that is far too long")
        piece = mappings[start:end] + ("" if separator else ";")
        yield _segments(np.frombuffer(piece.encode().translate(_DIGITS), np.uint8), carried, limits)
        start = end


def _segments(digits: NDArray[np.uint8], carried: list[int], limits: tuple[int, ...]) -> Segments:
    """Of a piece that ends in a separator. Moves `carried` on to its end."""
    is_separator = digits >= _COMMA
    if (is_separator[1:] & ~is_separator[:-1] & (digits[:-1] >= _CONTINUES)).any():
        raise _bad("a number that is cut short")
    numbers = _numbers(digits[~is_separator].astype(np.int64))
    ends = np.cumsum(digits < _CONTINUES)[is_separator]
    sizes = np.diff(ends, prepend=0)
    if not np.isin(sizes, (0, 1, 4, 5)).all():
        raise _bad("a segment with other than 1, 4 or 5 fields")
    ends_line = digits[is_separator] == _SEMICOLON
    lines = carried[0] + np.cumsum(ends_line) - ends_line

    fields = []
    for place, limit in enumerate(limits):
        present = sizes > place
        steps = np.zeros(len(sizes), np.int64)
        steps[present] = numbers[(ends - sizes)[present] + place]
        totals = carried[place + 1] + np.cumsum(steps)
        if place == 0:
            # Only the generated column starts again on each line.
            totals -= np.append(0, totals[ends_line])[lines - carried[0]]
        carried[place + 1] = 0 if place == 0 and ends_line[-1] else int(totals[-1])
        if (outside := present & ((totals < 0) | (totals >= limit))).any():
            at = outside.argmax()
            raise _bad(f"the {_FIELDS[place]} {totals[at]} on line {lines[at] + 1}, which is out of range")
        fields.append(np.where(present, totals, -1)[sizes > 0])
    carried[0] += int(ends_line.sum())
    return Segments(lines[sizes > 0], *fields)


def _numbers(digits: Numbers) -> Numbers:
    """Each is a run of 5-bit digits, the lowest first, whose lowest bit is the sign."""
    if not len(digits):
        return digits
    ends = np.flatnonzero(digits < _CONTINUES) + 1
    lengths = np.diff(ends, prepend=0)
    places = np.arange(len(digits)) - np.repeat(ends - lengths, lengths)
    # Any number of leading zeros is allowed. Another digit that far up makes the sum too large, without overflow.
    unsigned: Numbers = np.add.reduceat((digits & 31) << (5 * np.minimum(places, 7)), ends - lengths)
    if (unsigned >= 2**32).any():
        raise _bad("a number of more than 32 bits")
    return np.where(unsigned & 1, -(unsigned >> 1), unsigned >> 1)


def _bad(what: str) -> BadSourceMap:
    return BadSourceMap(f"The source map’s mappings have {what}.")
