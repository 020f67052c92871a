"""The passes over the rows. ClickHouse counts; only sums leave it."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from raah.projects.models import Project
from raah.stats import dimensions
from raah.stats.explain.cube import FIELDS, GROUPS, WINDOWS, Cube
from raah.stats.explain.findings import Segment, filters_of
from raah.stats.explain.lenses import THIN_BASELINE
from raah.stats.explain.subject import Subject
from raah.stats.explain.windows import BEFORE, NOW, Windows
from raah.stats.families import MAIN_THREAD, NETWORK, TRAFFIC
from raah.stats.inference import Floats
from raah.stats.scope import Scope
from raah.stats.timeline import Span
from raah.store.connection import Rows
from raah.store.tables import VISITOR

# Of each dimension in each window, the values with the most rows. A smaller one cannot move a figure.
MAX_VALUES = 2000
# A row with no visit still has a view, which is the best that tells who sent it.
_GROUP = f"intHash32(if(visit = 0, view, {VISITOR})) % {GROUPS}"


@dataclass(frozen=True)
class Margin:
    """One dimension's sums."""

    values: list[str]
    sums: Floats  # value, window, field


@dataclass(frozen=True)
class Histograms:
    """Of some segments, and last of all else. A row belongs to the first segment that matches it."""

    counts: Floats  # segment, window, bin
    bins: Floats  # the value that each stands for, in order


class Counter:
    def __init__(self, project: Project, windows: Windows, subject: Subject) -> None:
        self._subject = subject
        self._scope = Scope(project, windows.periods[NOW])
        # Shallow copies share their parameters, so that one statement can read every window.
        self._scopes = [copy(self._scope) for _ in windows.periods]
        for scope, period in zip(self._scopes, windows.periods, strict=True):
            scope.span = Span.of(period, project.timezone)

    def margins(self) -> dict[str, Margin]:
        """The sums by each dimension alone."""
        names = self._subject.dimensions
        found: list[dict[str, Floats]] = [{} for _ in names]
        for window, place, text, *sums in self._sums(self._by_each, rough=True):
            found[place - 1].setdefault(text, np.zeros((WINDOWS, FIELDS)))[window] += sums
        return {
            name: Margin(sorted(by_value), np.array([by_value[text] for text in sorted(by_value)]))
            for name, by_value in zip(names, found, strict=True)
            if by_value
        }

    def cube(self, shortlist: Mapping[str, Sequence[str]]) -> Cube:
        """The sums by every combination of the listed values, and by a random group of visitors."""
        sizes = [len(values) + 1 for values in shortlist.values()]

        def by_cell(columns: Mapping[str, str]) -> tuple[str, str]:
            key = "toUInt64(0)"
            for (name, values), size in zip(shortlist.items(), sizes, strict=True):
                listed, codes = self._scope.bind(list(values), "Array(String)"), list(range(1, size))
                code = f"transform({columns[name]}, {listed}, {codes}, 0)" if name in columns else "0"
                key = f"({key}) * {size} + {code}"
            return f"toUInt64(({key}) * {GROUPS} + {_GROUP}) AS cell", "GROUP BY cell"

        table = np.array(self._sums(by_cell), dtype=float).reshape(-1, 2 + FIELDS)
        windows, (keys, groups) = table[:, 0].astype(int), np.divmod(table[:, 1].astype(int), GROUPS)
        distinct, cells = np.unique(keys, return_inverse=True)
        codes = dict(zip(shortlist, np.unravel_index(distinct, sizes), strict=True)) if sizes else {}
        return Cube(shortlist, codes, len(distinct), cells, windows, groups, table[:, 2:])

    def histograms(self, segments: Sequence[Segment]) -> Histograms:
        tests = "".join(f"{self._test(segment)}, {place}, " for place, segment in enumerate(segments))
        # The sketches' own precision: a float cut to its first 16 bits
        cut = f"bitShiftRight(reinterpretAsUInt32(assumeNotNull({self._subject.value})), 16)"
        selects = (
            f"SELECT multiIf({tests}{len(segments)}) AS piece, {window}, {cut} AS bin, count() "
            f"FROM {self._subject.rows(self._scopes[window])} GROUP BY piece, bin"
            for window in (BEFORE, NOW)
        )
        table = np.array(self._scope.fetch(" UNION ALL ".join(selects)), dtype=np.uint32)
        bins, places = np.unique(table[:, 2], return_inverse=True)
        counts = np.zeros((len(segments) + 1, 2, len(bins)))
        counts[table[:, 0], table[:, 1], places] = table[:, 3]
        return Histograms(counts, (bins << 16).view(np.float32).astype(float))

    def visits(self, segments: Sequence[Segment]) -> list[int]:
        """How many of the period's visits had a sample in each segment."""
        tests = [self._test(segment) for segment in segments]
        counts = ", ".join(f"uniqExactIf(visit, {test})" for test in tests)
        rows = f"{self._subject.rows(self._scopes[NOW])} AND visit != 0 AND ({' OR '.join(tests)})"
        return list(self._scope.fetch(f"SELECT {counts} FROM {rows}")[0])

    def _test(self, segment: Segment) -> str:
        return f"({' AND '.join(self._scope.conditions(self._subject.metric.family, filters_of(segment)))})"

    def _by_each(self, columns: Mapping[str, str]) -> tuple[str, str]:
        places = [self._subject.dimensions.index(name) + 1 for name in columns]
        grouped = f"indexOf([{', '.join(f'grouping({column})' for column in columns.values())}], 0)"
        value = f"[{', '.join(f'toString({column})' for column in columns.values())}][{grouped}]"
        sets = ", ".join(f"({column})" for column in columns.values())
        largest = f"ORDER BY sum_0 + sum_1 DESC LIMIT {MAX_VALUES} BY place"
        return f"{places}[{grouped}] AS place, {value}", f"GROUP BY GROUPING SETS ({sets}) {largest}"

    def _sums(self, grouping: Callable[[Mapping[str, str]], tuple[str, str]], rough: bool = False) -> Rows:
        """Rows of the window, some keys and the fields. `grouping` makes the keys and the ending from the columns."""
        subject = self._subject
        columns = {name: self._scope.dimension(subject.metric.family, name) for name in subject.dimensions}
        reads = [
            (window, columns, subject.sums(scope, rough), subject.rows(scope))
            for window, scope in enumerate(self._scopes)
        ]
        if subject.is_total and subject.baseline < THIN_BASELINE * subject.now:
            # A total has no samples of its own to say where the traffic was.
            own = subject.metric.family
            family = own if own is NETWORK or (own is MAIN_THREAD and subject.baseline) else TRAFFIC
            shared = {name: name for name in columns if family.group in dimensions.find(name).groups}
            rows = self._scopes[BEFORE].rows(family, subject.traffic_filters)
            reads += [(BEFORE, shared, ["count()", "0", "0"], rows)] * bool(shared)
        selects = []
        for window, available, sums, rows in reads:
            keys, ending = grouping(available)
            fields = ", ".join(f"toFloat64({one}) AS sum_{place}" for place, one in enumerate(sums))
            selects.append(f"(SELECT {window}, {keys}, {fields} FROM {rows} {ending})")
        return self._scope.fetch(" UNION ALL ".join(selects))
