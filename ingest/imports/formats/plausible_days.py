"""Adds up one day's rows of a Plausible export to the groupings that they can answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ingest.imports.formats.plausible import TABLES, Figures
from raah.store.groupings import groupings_in
from raah.store.totals import DayTotals, Totals

_DISTINCT = frozenset(("visitors", "visits"))


def day_totals(rows: Sequence[Figures], has_events: bool) -> DayTotals | None:
    """None for a day without its overall figures. `has_events` is whether the export lists custom events."""
    by_table = defaultdict(list)
    for row in rows:
        by_table[row.table].append(row)
    if not by_table["visitors"]:
        return None
    whole = by_table["visitors"][0]
    # Visits with no known country are not exported.
    if by_table["locations"] and (rest := _rest(whole, by_table["locations"])) and rest["visits"]:
        by_table["locations"].append(Figures(whole.day, "locations", {"country": "", "region": ""}, rest))
    if has_events:
        whole.measures["events"] = sum(row.measures["events"] for row in by_table["custom_events"])
    groupings = {}
    for name, table in TABLES.items():
        if listed := by_table[name]:
            apart = set(table.apart.split())
            # Where rows that hold every visit add up to the day's visitors, none of them is in two.
            if "visits" in apart and (rest := _rest(whole, listed)) and rest["visitors"] == rest["visits"] == 0:
                apart.add("visitors")
            for grouping in groupings_in(table.groupings):
                groupings[grouping] = _added(listed, sorted(grouping), _DISTINCT - apart)
    if has_events:
        groupings.setdefault(frozenset(("custom", "event")), Totals({"actions", "events", "visitors"}, {}))
    return DayTotals(whole.day, groupings)


def _rest(whole: Figures, rows: Sequence[Figures]) -> dict[str, int] | None:
    """What the rows leave of the day. None if they count more visitors or visits than it has."""
    rest = {name: whole.measures[name] - sum(row.measures[name] for row in rows) for name in rows[0].measures}
    if min(rest["visitors"], rest["visits"]) < 0:
        return None
    rest["bounces"] = min(rest["bounces"], rest["visits"])
    return {name: max(0, value) for name, value in rest.items()}


def _added(rows: Sequence[Figures], columns: list[str], overlapping: Iterable[str]) -> Totals:
    sums: dict[tuple[str | bool, ...], Counter[str]] = {}
    merged = set()
    for row in rows:
        key = tuple(row.keys[column] for column in columns)
        if key in sums:
            merged.add(key)
        sums.setdefault(key, Counter()).update(row.measures)
    for key, measures in sums.items():
        measures["actions"] = max(measures["pageviews"] + measures["events"], 1)
        for name in _DISTINCT & measures.keys():
            # 0 stands for unknown, and whatever happened had a visitor.
            measures[name] = 0 if key in merged and name in overlapping else max(measures[name], 1)
    return Totals({"actions", *rows[0].measures}, sums)
