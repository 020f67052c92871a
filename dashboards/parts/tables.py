from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, TypedDict, Unpack

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from dashboards.parts.columns import Column, columns_of
from dashboards.parts.part import Part
from dashboards.parts.state import State
from raah.stats.query import Row

MAX_CSV_ROWS = 100_000
SEEN_AT_A_GLANCE = 10  # rows, which need no search
BAR = '<svg class="row-bar" aria-hidden="true"><rect width="{}%" height="100%" rx="4"/></svg>'


class TableOptions(TypedDict, total=False):
    limit: int  # rows a page
    full: bool  # adds search, sorting and paging
    bar: str  # the key whose size is drawn behind each name
    more: str | None  # the address of the full table
    empty: str


@dataclass(frozen=True)
class Window:
    """Which rows are wanted. `sort` is empty for the table's own order."""

    search: str
    sort: str
    descending: bool
    offset: int
    limit: int

    def of(self, rows: list[Row]) -> list[Row]:
        """Sorts and cuts. Unknown values come last either way."""
        if key := self.sort:
            known = [row for row in rows if row.get(key) is not None]
            rows = sorted(known, key=itemgetter(key), reverse=self.descending) + [
                row for row in rows if row.get(key) is None
            ]
        return rows[self.offset : self.offset + self.limit]


class Table(Part):
    """Rows that the view supplies, as a list or a function that makes one. The first column names the row."""

    template = "parts/table.html"

    def __init__(
        self,
        state: State,
        id: str,
        columns: Sequence[str | Column],
        rows: Sequence[Row] | Callable[[], Sequence[Row]] = (),
        **options: Unpack[TableOptions],
    ) -> None:
        super().__init__(state, id)
        self.columns = columns_of(columns)
        self.source = rows
        self.limit = options.get("limit", 50)
        self.full = options.get("full", False)
        self.bar = options.get("bar", "")
        self.more = options.get("more")
        self.sorted_by = ""  # the key by which the rows descend by themselves
        self.compared = [column.key for column in self.columns[1:] if column.numeric][:1]
        self.empty = options.get("empty", "Nothing in this period.")

    def fetch(self, window: Window) -> list[Row]:
        rows = list(self.source() if callable(self.source) else self.source)
        if search := window.search.casefold():
            texts = [column for column in self.columns if not column.numeric]
            rows = [row for row in rows if any(search in column.text(row).casefold() for column in texts)]
        return window.of(rows)

    def earlier_rows(self, rows: list[Row]) -> list[Row | None]:
        """What each row is compared with, in the `compared` columns."""
        return [None] * len(rows)

    def window(self, offset: int, limit: int) -> Window:
        if not self.full:
            return Window("", "", True, offset, limit)
        keys = [sign + column.key for column in self.columns if column.sortable for sign in ("", "-")]
        sort = self.state.choice(f"{self.id}.sort", ["", *keys])
        search = self.state.request.GET.get(f"{self.id}.search", "").strip()
        return Window(search, sort.removeprefix("-"), sort.startswith("-"), offset, limit)

    def context(self) -> dict[str, Any]:
        asked = self.state.request.GET.get(f"{self.id}.page", "") if self.full else ""
        page = max(1, int(asked)) if asked.isdecimal() and len(asked) < 6 else 1
        # One more than a page tells whether there is a next one.
        window = self.window((page - 1) * self.limit, self.limit + self.full)
        found = self.fetch(window)
        rows = found[: self.limit]
        return {
            "headers": [self._header(column, window) for column in self.columns],
            "rows": self._body(rows),
            "searchable": self.full and (window.search or page > 1 or len(found) > min(self.limit, SEEN_AT_A_GLANCE)),
            "empty": "Nothing matches these filters." if self.state.chosen_filters else self.empty,
            "search": window.search,
            "search_key": f"{self.id}.search",
            "first": window.offset + 1,
            "last": window.offset + len(rows),
            "previous": self.state.url({f"{self.id}.page": str(page - 1)}) if page > 1 else None,
            "next": self.state.url({f"{self.id}.page": str(page + 1)}) if len(found) > self.limit else None,
        }

    def csv_rows(self) -> Iterator[list[Any]]:
        columns = [column for column in self.columns if column.in_csv]
        yield [column.csv_label for column in columns]
        for row in self.fetch(self.window(0, MAX_CSV_ROWS)):
            yield [column.csv_value(row) for column in columns]

    def _body(self, rows: list[Row]) -> SafeString:
        """Built here, since a template is slow over hundreds of cells."""
        name, *others = self.columns
        largest = max((row.get(self.bar) or 0 for row in rows), default=0)
        lines = []
        for row, before in zip(rows, self.earlier_rows(rows), strict=True):
            bar = format_html(BAR, f"{100 * max(0, row.get(self.bar) or 0) / largest:.1f}") if largest else ""
            cells = [column.cell(row, before if column.key in self.compared else None) for column in others]
            lines.append((bar, name.linked(row), SafeString("".join(cells))))
        return format_html_join("", '<tr><th scope="row" class="name">{}{}</th>{}</tr>', lines)

    def _header(self, column: Column, window: Window) -> dict[str, Any]:
        if self.full and not window.sort:
            window = replace(window, sort=self.sorted_by, descending=True)
        sorted_by = window.sort == column.key
        descending = not window.descending if sorted_by else column.numeric
        sort = f"{'-' if descending else ''}{column.key}"
        return {
            "column": column,
            "url": self.state.url({f"{self.id}.sort": sort}) if self.full and column.sortable else None,
            "order": ("descending" if window.descending else "ascending") if sorted_by else "",
        }
