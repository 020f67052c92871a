"""Reads a source map, plain or in sections (ECMA-426)."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np

from raah.faults.mappings import BadSourceMap, Segments, decode

MAX_SECTIONS = 20_000

Position = tuple[int, int]  # a line and a column, from 0
Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]

# A server may put this line first, to keep other sites from running the map as a script.
_GUARD = re.compile(rb"(?:\xef\xbb\xbf)?(?:\)\]\}'[^\n]*\n)?")


class Original(NamedTuple):
    source: str | None
    line: int  # from 0
    column: int
    name: str | None
    content: str | None  # the whole source file
    ignored: bool  # the map marks it as another party's code


class _Plain(msgspec.Struct, rename="camel"):
    version: Literal[3]
    sources: list[str | None]
    mappings: str
    names: list[str] = []
    file: str | None = None
    source_root: str | None = None
    sources_content: list[str | None] | None = None
    ignore_list: list[Index] = []

    def segments(self) -> Iterator[Segments]:
        return decode(self.mappings, len(self.sources), len(self.names))

    def original(self, source: int, line: int, column: int, name: int) -> Original:
        path, contents = self.sources[source], self.sources_content or []
        if path is not None and self.source_root and "://" not in path and not path.startswith("/"):
            path = f"{self.source_root.removesuffix('/')}/{path}"
        content = contents[source] if source < len(contents) else None
        return Original(
            path, line, column, self.names[name] if name >= 0 else None, content, source in self.ignore_list
        )


class _Offset(msgspec.Struct):
    line: Index
    column: Index


class _Section(msgspec.Struct):
    offset: _Offset
    map: _Plain


class _Indexed(msgspec.Struct):
    version: Literal[3]
    sections: Annotated[list[_Section], msgspec.Meta(max_length=MAX_SECTIONS)]
    file: str | None = None


class _Kind(msgspec.Struct):
    """Enough to tell the two kinds apart, without reading either."""

    sections: msgspec.Raw = msgspec.Raw()
    mappings: msgspec.Raw = msgspec.Raw()


class MapFile:
    def __init__(self, content: bytes) -> None:
        guard = _GUARD.match(content)
        text = memoryview(content)[guard.end() if guard else 0 :]
        kind: _Kind = _read(text, _Kind)
        if kind.sections and kind.mappings:
            raise BadSourceMap("A source map has either sections or mappings, and this one has both.")
        sections = _read(text, _Indexed).sections if kind.sections else [_Section(_Offset(0, 0), _read(text, _Plain))]
        self._starts = [(section.offset.line, section.offset.column) for section in sections]
        self._maps: list[_Plain] = [section.map for section in sections]

    @property
    def has_sources(self) -> bool:
        return any(any(part.sources_content or ()) for part in self._maps)

    def check(self) -> None:
        """Reads all of the map, and raises BadSourceMap at its first fault."""
        reached = (-1, 0)
        for number, (start, part) in enumerate(zip(self._starts, self._maps, strict=True)):
            if start <= reached:
                raise BadSourceMap(f"Section {number + 1} of the source map starts before the one before it has ended.")
            if any(index >= len(part.sources) for index in part.ignore_list):
                raise BadSourceMap("The source map’s ignoreList names a source that it does not have.")
            reached = max(reached, (start[0], start[1] - 1))
            for segments in part.segments():
                if len(segments.line):
                    line = int(segments.line[-1])
                    column = int(segments.column[segments.line == line].max())
                    reached = max(reached, (start[0] + line, column + (0 if line else start[1])))

    def originals(self, positions: Iterable[Position]) -> dict[Position, Original]:
        """Where positions of the minified file came from. One that the map does not cover is left out."""
        by_section: dict[int, dict[Position, Position]] = defaultdict(dict)
        for line, column in positions:
            if (section := bisect_right(self._starts, (line, column)) - 1) >= 0:
                top, left = self._starts[section]
                by_section[section][line - top, column - left if line == top else column] = (line, column)
        return {
            wanted[inner]: original
            for section, wanted in by_section.items()
            for inner, original in _look_up(self._maps[section], wanted).items()
        }


def _look_up(part: _Plain, positions: Iterable[Position]) -> dict[Position, Original]:
    """A position belongs to the nearest segment at or before it on its line. A line's segments may be in any order."""
    nearest: dict[Position, list[int]] = {}
    for segments in part.segments():
        for line, column in positions:
            first, after = np.searchsorted(segments.line, (line, line + 1))
            columns = segments.column[first:after]
            if (before := columns <= column).any():
                at = first + np.where(before, columns, -1).argmax()
                if segments.column[at] > nearest.get((line, column), [-1])[0]:
                    nearest[line, column] = [int(field[at]) for field in segments[1:]]
    return {position: part.original(*fields[1:]) for position, fields in nearest.items() if fields[1] >= 0}


def _read(text: memoryview, kind: type) -> Any:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        raise BadSourceMap(f"This is not a source map of version 3: {str(error)[:200]}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadSourceMap(f"A source map is JSON in UTF-8, and this is not: {str(error)[:200]}.") from None
