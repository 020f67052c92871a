"""Sums by cell, window and group of visitors, from which any segment's figures and their errors follow.

A visitor's rows are alike, so they are not independent samples. All of them fall into one of 64 random groups, and
the spread between the groups measures chance, however the rows cluster.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from raah.stats.explain.findings import Segment
from raah.stats.explain.windows import NOW
from raah.stats.inference import Floats, Integers, Mask

GROUPS = 64
WINDOWS = 4
FIELDS = 3
SAMPLES, AMOUNT, LOGS = range(FIELDS)


@dataclass(frozen=True)
class Candidates:
    segments: list[Segment]
    cells: Mask  # segment, cell

    @cached_property
    def is_pair(self) -> Mask:
        return np.array([len(segment) == 2 for segment in self.segments], dtype=bool)

    def halves(self, place: int) -> list[int]:
        """The places of a pair's two values."""
        segment = self.segments[place]
        return [self.segments.index({name: value}) for name, value in segment.items() if len(segment) == 2]

    def sums(self, columns: Floats, among: Mask) -> Floats:
        """Each segment's sums over some of the cells. A cell is in few segments, so this beats a matrix product."""
        segments, cells = self._members
        kept = among[cells]
        return add_up(segments[kept], columns[cells[kept]], len(self.segments))

    @cached_property
    def _members(self) -> tuple[Integers, ...]:
        return np.nonzero(self.cells)


@dataclass(frozen=True)
class Cube:
    values: Mapping[str, Sequence[str]]  # by dimension
    codes: Mapping[str, Integers]  # each cell's place in a dimension's values, from 1; 0 is any other value
    size: int  # the number of cells
    # The entries, of which most possible ones are absent
    cell: Integers
    window: Integers
    group: Integers
    sums: Floats  # entry, field

    @classmethod
    def of_margin(cls, sums: Floats) -> "Cube":
        """With a cell for each value of one dimension, and no groups."""
        cell, window = np.divmod(np.arange(len(sums) * WINDOWS), WINDOWS)
        return cls({}, {}, len(sums), cell, window, np.zeros_like(cell), sums.reshape(-1, FIELDS))

    @cached_property
    def totals(self) -> Floats:
        """By cell, window and field."""
        return add_up(self.cell * WINDOWS + self.window, self.sums, self.size * WINDOWS).reshape(-1, WINDOWS, FIELDS)

    def by_group(self, cells: Mask) -> Floats:
        """Some cells' sums by group, window and field."""
        kept = cells[self.cell]
        places = self.group[kept] * WINDOWS + self.window[kept]
        return add_up(places, self.sums[kept], GROUPS * WINDOWS).reshape(GROUPS, WINDOWS, FIELDS)

    @cached_property
    def candidates(self) -> Candidates:
        """Every listed value, and every pair that occurs."""
        singles = [
            ({name: value}, self.codes[name] == code)
            for name, values in self.values.items()
            for code, value in enumerate(values, 1)
        ]
        pairs = [
            (one | other, both)
            for (one, first), (other, second) in combinations(singles, 2)
            if 0 < (both := first & second).sum() < min(first.sum(), second.sum())
        ]
        found = singles + pairs
        masks = np.array([mask for _, mask in found], dtype=bool).reshape(len(found), self.size)
        return Candidates([segment for segment, _ in found], masks)

    def with_baseline_for(self, shares: Mapping[str, float]) -> "Cube":
        """Lends each new release its share of the baseline, as a release is judged against what ran before it."""
        if not shares:
            return self
        before = self.window != NOW
        kept = self.sums * np.where(before, 1 - sum(shares.values()), 1)[:, None]
        parts = [(self.cell, self.window, self.group, kept)]
        parts += [
            (self.cell[before] + copy * self.size, self.window[before], self.group[before], self.sums[before] * share)
            for copy, share in enumerate(shares.values(), 1)
        ]
        codes = {name: np.tile(codes, len(parts)) for name, codes in self.codes.items()}
        codes["release"][self.size :] = np.repeat([self.values["release"].index(one) + 1 for one in shares], self.size)
        cell, window, group, sums = map(np.concatenate, zip(*parts, strict=True))
        return replace(self, codes=codes, size=self.size * len(parts), cell=cell, window=window, group=group, sums=sums)


def add_up(places: Integers, rows: Floats, size: int) -> Floats:
    """Sums the rows that have the same place."""
    return np.stack([np.bincount(places, column, size) for column in rows.T], axis=1).astype(float)
