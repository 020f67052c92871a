"""CSV files, as exported or as a spreadsheet saved them: columns are found by name, under any title and separator."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from operator import itemgetter
from typing import IO, NamedTuple

from ingest.imports.files.unpacking import Advance, Member
from raah.errors import RaahError

PIECE_CHARACTERS = 1 << 20
HEADER_WITHIN_LINES = 50
_SEPARATORS = ",;\t|"
_UNDECODED = re.compile("[\udc80-\udcff]")

Row = list[str]
# Whole rows, and the number of their first line
Piece = tuple[int, str]


class BadRow(ValueError):
    """Costs its row, and nothing else."""


class Layout(NamedTuple):
    required: Sequence[str]
    advice: str  # for a file that lacks some of them


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


class Sheet:
    def __init__(self, member: Member, layout: Layout) -> None:
        self.member, self.name = member, member.name
        self._header = self._find_header(layout)
        self.columns = self._header.names

    def picker(self, *names: str) -> Callable[[Row], tuple[str, ...]]:
        """Takes two or more cells from a row. That of a missing column is empty."""
        return itemgetter(*map(self.index, names))

    def index(self, name: str) -> int:
        if self.columns.count(name) > 1:
            raise self.fault(self._header.line, f"There are two columns named {name}.")
        return self.columns.index(name) if name in self.columns else -1

    def fault(self, line: int, reason: object) -> RaahError:
        return RaahError(f"{self.name}, line {line}: {reason}")

    def pieces(self, advance: Advance = int) -> Iterator[Piece]:
        with self._text(advance) as file:
            for _ in range(self._header.line):
                file.readline()
            line = self._header.line + 1
            while text := file.read(PIECE_CHARACTERS):
                parts = [text, self._line(file, line)]
                quotes, room = text.count('"') + parts[1].count('"'), csv.field_size_limit()
                # A quoted cell may hold line breaks.
                while quotes % 2 and room > 0 and (more := self._line(file, line)):
                    parts.append(more)
                    quotes, room = quotes + more.count('"'), room - len(more)
                text = "".join(parts)
                yield line, text
                line += _count_lines(text)

    def rows(self, piece: Piece, on_bad: Callable[[int, str], object]) -> Iterator[tuple[int, Row]]:
        """Each with its line's number. Empty rows are passed over."""
        line, text = piece
        if not text.isascii() and (found := _UNDECODED.search(text)):
            raise self.fault(line + _count_lines(text[: found.start()]), "This is not UTF-8. Save it as CSV UTF-8.")
        first, width = line, len(self.columns)
        lines = io.StringIO(text.replace("\0", ""), newline="")
        reader = csv.reader(lines, delimiter=self._header.separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if len(row) == width and (row[0] or any(row)):
                    row.append("")
                    yield line, row
                elif len(row) > width and any(row) and not any(row[width:]):
                    yield line, row
                elif any(map(str.strip, row)):
                    if len(row) < width and not any(self.columns[len(row) :]):
                        yield line, [*row, ""]
                    else:
                        on_bad(line, f"The header has {width} cells, but this row has {len(row)}.")
                line = first + reader.line_num
        except csv.Error as error:
            raise self.fault(line, f"A quoted cell is not closed properly, or is too long ({error}).") from None

    def cells(self, column: str) -> Iterator[str]:
        at = self.index(column)
        for piece in self.pieces():
            yield from (row[at] for _, row in self.rows(piece, lambda *_: None))

    def _find_header(self, layout: Layout) -> _Header:
        with self._text() as file:
            lines = list(islice(iter(lambda: self._line(file, 1), ""), HEADER_WITHIN_LINES))
        if not any(map(str.strip, lines)):
            raise RaahError(f"{self.name} is empty.")
        if lines[0].startswith(("\udcff\udcfe", "\udcfe\udcff")):
            raise RaahError(f"{self.name} is in UTF-16. Save it as CSV UTF-8.")
        guesses = (
            _Header(number, separator, _names(line, separator))
            for number, line in enumerate(lines, 1)
            for separator in _SEPARATORS
        )
        header = max(guesses, key=lambda guess: len(set(layout.required) & set(guess.names)))
        missing = [name for name in layout.required if name not in header.names]
        if len(missing) == len(layout.required):
            wanted = f"{', '.join(missing)}, with commas, semicolons or tabs between them"
            raise self.fault(1, f"No header names the columns {wanted}. {layout.advice}")
        if missing:
            raise self.fault(header.line, f"The header lacks {', '.join(missing)}. {layout.advice}")
        return header

    def _line(self, file: IO[str], near: int) -> str:
        line = file.readline(PIECE_CHARACTERS)
        if len(line) == PIECE_CHARACTERS:
            raise RaahError(f"{self.name} has a line of over {PIECE_CHARACTERS >> 20} MB, at or after line {near}.")
        return line

    @contextmanager
    def _text(self, advance: Advance = int) -> Iterator[IO[str]]:
        # Bytes that cannot be decoded are kept, so that their line can be named.
        with self.member.open(advance) as file:
            yield io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline="")


def _names(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def _count_lines(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
