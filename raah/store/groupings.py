"""The combinations of columns by which each finished day is summarised, and the tables that hold the summaries."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import combinations

from raah.store.measures import MEASURES
from raah.store.table import Table
from raah.store.tables import ACTIONS, BLOCKING, ERRORS, REQUESTS, TEXT, VIEWS, VISIT_COLUMNS

Grouping = frozenset[str]
TOTAL: Grouping = frozenset()
HOLDS = "="  # in a layout, between a grouping and its measures

_PAGE = ["hostname", "page", "route", "release"]
# Whatever row of the overview becomes its filter, a pair answers for each of the other panels. The summaries
# are sorted by these, from few values to many, so that a filter on either of a pair finds its rows by the index.
_OVERVIEW = ["device", "os", "channel", "browser", "country", "source", "page"]
# That fails where the first of a pair has many values too: one page's rows lie among those of each source. Such
# a pair is also kept *turned*, with its first in a column that sorts last. (first, second) → the turned grouping
TURNED = {
    (first, second): frozenset([second, f"trailing_{first}"])
    for first, second in combinations(["country", "source", "page"], 2)
}
TRAILING = {f"trailing_{first}": first for first, _ in TURNED}
FEW_VALUES = frozenset(_OVERVIEW) - {"page"}


def _each(columns: Iterable[str], *, beside: str = "") -> list[Grouping]:
    return [frozenset(f"{beside} {column}".split()) for column in columns]


def _pairs(columns: Iterable[str]) -> list[Grouping]:
    return [frozenset(pair) for pair in combinations(columns, 2)]


# Smaller groupings come first, since a query takes the first that can answer it.
GROUPINGS: dict[Table, list[Grouping]] = {
    ACTIONS: [
        TOTAL,
        *_each([*_PAGE, *VISIT_COLUMNS, "entry_hostname", "entry_route", "entry_release", "exit_page"]),
        *_each(["", "event", "currency", "event currency"], beside="custom"),
        *_each(["country region", "country city", "browser browser_version"]),
        *_pairs(_OVERVIEW),
        *TURNED.values(),
    ],
    # Sketches are large, so there are fewer of these.
    VIEWS: [
        TOTAL,
        *_each(["hostname", "route", "release", "utm_campaign", *_OVERVIEW]),
        *_each(["route", "browser", "country", "page"], beside="device"),
        *_each(["lcp_target", "inp_target", "cls_target"], beside="route"),
    ],
    REQUESTS: [
        TOTAL,
        *_each(["", "status", "release", "country", "isp", "device", "browser", "host vendor"], beside="kind"),
        *_each(["vendor", "host vendor", "kind endpoint release", "kind host vendor endpoint method operation"]),
    ],
    BLOCKING: [TOTAL, *_each(["release", "device", "host vendor"])],
    ERRORS: [
        TOTAL,
        *_each(["error_group", "release", "page", "source", "utm_campaign", "country", "device", "browser"]),
        *_each(["error_group release"]),
    ],
}


def measures_of(table: Table, grouping: Grouping) -> tuple[str, ...]:
    """A visit's own measures mean nothing by the page or event of one of its actions, and would only take room."""
    splits_visits = table is ACTIONS and not grouping.isdisjoint([*_PAGE, "custom"])
    return tuple(name for name in MEASURES[table] if not (splits_visits and name in ("entries", "bounces", "visit_ms")))


def grouping_name(grouping: Grouping) -> str:
    return ",".join(sorted(grouping)) or "total"


def layout_of(groupings: Iterable[Grouping]) -> str:
    """A day's groupings as text. Each day records its own, since one that has lost its rows can never gain more."""
    return " ".join(map(grouping_name, groupings))


def imported_layout_of(held: Mapping[Grouping, Iterable[str]]) -> str:
    """The layout of another product's totals, which hold only some measures. A distinct count of 0 there is unknown."""
    return " ".join(f"{grouping_name(one)}{HOLDS}{'+'.join(sorted(measures))}" for one, measures in held.items())


@lru_cache(maxsize=64)
def groupings_in(layout: str) -> Mapping[Grouping, frozenset[str]]:
    """Each grouping with the measures that it holds, which only imported totals name."""
    return {
        TOTAL if name == "total" else frozenset(name.split(",")): frozenset(filter(None, measures.split("+")))
        for name, _, measures in (entry.partition(HOLDS) for entry in layout.split())
    }


def _summary_table(table: Table) -> Table:
    keys = sorted(TOTAL.union(*GROUPINGS[table]))
    order = ["project", "grouped_by", *(key for key in [*_OVERVIEW, "day", *TRAILING] if key in (*keys, "day"))]
    counts = [name for name, measure in MEASURES[table].items() if measure.type == "UInt64"]
    return Table(
        f"{table.name}_daily",
        {
            "project": "UInt32",
            "day": "Date",
            "build": "UInt64",
            "grouped_by": TEXT,
            **{key: table.columns.get(key, TEXT) for key in keys},
            **{name: measure.type for name, measure in MEASURES[table].items()},
        },
        order_by=", ".join(order),
        # Most counts are small, and only the actions' summaries have rows enough for that to matter.
        codecs=dict.fromkeys(["build", *counts] if table is ACTIONS else [], "T64, ZSTD(1)"),
        # Wide parts from the start: a query reads a few of the many columns.
        settings={"min_bytes_for_wide_part": 1 << 20, "index_granularity": 1024, "min_compress_block_size": 16384},
    )


SUMMARY_TABLES = {table: _summary_table(table) for table in GROUPINGS}
