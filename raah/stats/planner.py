"""Decides, day by day, whether a summary can answer or the raw rows must be read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from raah.stats import dimensions
from raah.stats.catalog import pinned
from raah.stats.families import Family
from raah.stats.query import Filter
from raah.stats.scope import Scope, columns_of
from raah.store.groupings import FEW_VALUES, SUMMARY_TABLES, TRAILING, TURNED, Grouping, grouping_name, groupings_in
from raah.store.ledger import DayRecord, recorded_days
from raah.store.measures import MEASURES
from raah.store.table import Table
from raah.store.tables import ACTIONS, OF_VISITS

_ENTRY_MEASURES = frozenset(["actions", "visitors", "visits", "entries"])


@dataclass(frozen=True)
class Part:
    """What a query needs from one family."""

    family: Family
    dimensions: Sequence[str]
    filters: Sequence[Filter]
    measures: dict[str, str]  # the name by which the query knows it → the measure


@dataclass
class Read:
    """One pass over a table, which parts with the same rows and keys share."""

    source: str  # what follows FROM
    keys: dict[str, str]  # dimension → SQL
    raw: bool
    values: dict[str, str] = field(default_factory=dict)  # as in Part.measures → SQL
    by_day: bool = False  # distinct counts are taken on each day
    entries_suffice: bool = False
    short: bool = False  # so few rows that a second thread would cost more than it saves
    imported: bool = False  # another product's totals, in which a row may count nothing
    gaps: dict[str, str] = field(default_factory=dict)  # as in Part.measures → SQL for the rows that do not know it


class Plan:
    def __init__(self, scope: Scope, parts: Sequence[Part]) -> None:
        self._scope = scope
        self._reads: dict[tuple[str, ...], Read] = {}
        self._omitted: dict[Family, set[date]] = defaultdict(set)
        tables = {part.family.table.name for part in parts}
        days = recorded_days(scope.project.pk, tables, scope.span.first_day, scope.span.last_day)
        for part in parts:
            self._add(part, [day for day in days if day.table == part.family.table.name])

    @property
    def reads(self) -> list[Read]:
        return list(self._reads.values())

    @property
    def omitted_days(self) -> set[date]:
        return set().union(*self._omitted.values())

    def _add(self, part: Part, days: list[DayRecord]) -> None:
        # A day without its conversions must not count among the chances of one.
        days = [day for day in days if day.day not in self._omitted[part.family]]
        columns = columns_of(part.family, part.filters, part.dimensions)
        answers = {layout: self._grouping(part, columns, layout) for layout in {day.layout for day in days}}
        builds: dict[tuple[Grouping, frozenset[str]], list[DayRecord]] = defaultdict(list)
        raw: list[date] = []
        for day in days:
            usable = day.summarised_revision == day.revision and day.day not in self._scope.span.partial_days
            grouping = answers[day.layout] if usable else None
            if grouping is not None:
                builds[grouping, groupings_in(day.layout)[grouping]].append(day)
            elif day.sealed:
                self._omitted[part.family].add(day.day)
            else:
                raw.append(day.day)
        for (grouping, held), summarised in builds.items():
            trailing = {TRAILING[key]: key for key in grouping if key in TRAILING}
            stored = replace(part, family=part.family.reading(trailing))
            read = self._read(stored, self._summary(stored, grouping, summarised), raw=False)
            read.values |= part.measures
            read.imported, read.short = bool(held), _is_short(part, grouping)
            read.gaps |= _gaps(part, held) if held else {}
        # Whole days need no test of each row's time, and hold whole visits.
        partial = self._scope.span.partial_days.intersection(raw)
        for alike in filter(None, (set(raw) - partial, partial)):
            self._add_raw(part, columns, sorted(alike))

    def _add_raw(self, part: Part, columns: frozenset[str], days: list[date]) -> None:
        read = self._read(part, self._scope.rows(part.family, part.filters, part.dimensions, days), raw=True)
        whole_visits = self._scope.span.partial_days.isdisjoint(days) and columns <= OF_VISITS
        only_entries = whole_visits and _ENTRY_MEASURES.issuperset(part.measures.values())
        read.entries_suffice = only_entries and (read.entries_suffice or not read.values)
        for alias, name in part.measures.items():
            measure = MEASURES[part.family.table][name]
            read.values[alias] = measure.way(whole_visits)
            read.by_day |= measure.distinct and len(days) > 1

    def _read(self, part: Part, source: str, raw: bool) -> Read:
        keys = {name: self._scope.dimension(part.family, name) for name in part.dimensions}
        return self._reads.setdefault((source, *keys, *keys.values()), Read(source, keys, raw))

    def _grouping(self, part: Part, columns: frozenset[str], layout: str) -> Grouping | None:
        """The first of a day's groupings that gives exactly what its raw rows would."""
        needed = columns - {"day"}
        asked = set(part.measures.values()) - {part.family.presence} or {part.family.presence}
        candidates: Iterable[Grouping] = (
            one for one, held in groupings_in(layout).items() if needed <= one and (not held or held & asked)
        )
        if _counts_distinct(part.family.table, part.measures.values()):
            # No two of a day's summary rows may be added up, so each key must be kept or held to one value.
            kept = [name for name in (*part.dimensions, *pinned(part.filters)) if not dimensions.find(name).made_from]
            apart = {part.family.column(name) for name in (*kept, "custom")} & needed
            candidates = (one for one in candidates if one <= apart)
        grouping = next(iter(candidates), None)
        fixed = set(map(part.family.column, pinned(part.filters)))
        for (first, second), turned in TURNED.items():
            if grouping == frozenset([first, second]) and second in fixed and turned in groupings_in(layout):
                return turned
        return grouping

    def _summary(self, part: Part, grouping: Grouping, days: list[DayRecord]) -> str:
        bind = self._scope.bind
        dates = [day.day for day in days]
        conditions = [
            f"project = {bind(self._scope.project.pk, 'UInt32')}",
            f"grouped_by = {bind(grouping_name(grouping), 'String')}",
            f"day BETWEEN {bind(min(dates), 'Date')} AND {bind(max(dates), 'Date')}",
            f"build IN {[day.build for day in days]}",
            *self._scope.conditions(part.family, part.filters, part.dimensions),
        ]
        return f"{SUMMARY_TABLES[part.family.table].name} PREWHERE {' AND '.join(conditions)}"


def _is_short(part: Part, grouping: Grouping) -> bool:
    fixed = map(part.family.column, pinned(part.filters))
    return part.family.table is ACTIONS and grouping.difference(fixed, TRAILING) <= FEW_VALUES


def _gaps(part: Part, held: frozenset[str]) -> dict[str, str]:
    measures = MEASURES[part.family.table]
    return {
        alias: f"{name} = 0" if name in held else "true"
        for alias, name in part.measures.items()
        if name not in held or measures[name].distinct
    }


def _counts_distinct(table: Table, measures: Iterable[str]) -> bool:
    return any(MEASURES[table][name].distinct for name in measures)
