"""Chooses the fewest and simplest segments that account for a change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from raah.stats.explain.cube import AMOUNT, GROUPS, SAMPLES, Cube
from raah.stats.explain.findings import Kind, Segment
from raah.stats.explain.lenses import Lens, Rate, Timing, Volume
from raah.stats.explain.movement import Movement
from raah.stats.explain.windows import NOW
from raah.stats.inference import Floats, Mask, critical_t, jackknife_error, ratio

MAX_CAUSES = 4
# The chance of naming a segment that moved like the rest. Single values and pairs each get half.
FALSE_ALARMS = 0.05
MIN_PART = 0.08
# A segment stands out only if the rest moved by less than this part of what it did.
_CONTRAST = 0.5
# What a description must gain to be worth one more segment, or a second dimension: in squared z, and as a part
_SEGMENT_COST, _PAIR_COST, _PAIR_DISCOUNT = 12.0, 4.0, 0.05
# The best first pick may be one wide segment that holds two causes, so the next best are followed up as well.
_STARTS = 6
_TRIES = 20
_SAME_TRAFFIC = 0.95

Choice = tuple[int, ...]  # places among the cube's candidates


@dataclass(frozen=True)
class Suspect:
    segment: Segment
    kind: Kind
    cells: Mask
    aliases: list[Segment]


def find(cube: Cube, movement: Movement, comparisons: tuple[int, int]) -> list[Suspect]:
    if not cube.candidates.segments:
        return []
    limits = np.array([critical_t(FALSE_ALARMS / 2 / count, GROUPS - 1) for count in comparisons])
    everything = np.ones(cube.size, dtype=bool)

    def volumes(field: int) -> list[Volume]:
        """A change in amount counts only if it is also unlike the last cycle's."""
        return [Volume(cube, field, movement.scale, cyclic) for cyclic in sorted({False, movement.has_cycle})][::-1]

    if movement.subject.is_total:
        chosen = Search(cube, movement, volumes(AMOUNT), limits, everything).best()
        return [_suspect(cube, place, "volume", AMOUNT) for place in chosen]
    chosen = ()
    if movement.subject.is_percentile:
        chosen = Search(cube, movement, [Timing(cube)], limits, everything).best()
    # For a percentile, this sees the few very slow samples that hardly move a mean.
    chosen = chosen or Search(cube, movement, [Rate(cube)], limits, everything).best()
    free = everything & ~cube.candidates.cells[list(chosen)].any(axis=0)
    shifted = MixSearch(cube, movement, volumes(SAMPLES), limits, free).best()
    suspects = [_suspect(cube, place, _main_kind(cube, movement, place), SAMPLES) for place in chosen]
    return [*suspects, *(_suspect(cube, place, "mix", SAMPLES) for place in shifted)][:MAX_CAUSES]


class Search:
    """Looks among the `free` cells for segments that moved. The first lens ranks them, and all must confirm them."""

    def __init__(self, cube: Cube, movement: Movement, lenses: Sequence[Lens], limits: Floats, free: Mask) -> None:
        self.cube, self.movement, self.lenses, self.free = cube, movement, lenses, free
        self.lens = lenses[0]
        self.cells, self.is_pair = cube.candidates.cells, cube.candidates.is_pair
        self.single_limit, self.pair_limit = limits
        self._columns = np.hstack([self.lens.cells, cube.totals.reshape(cube.size, -1)])
        self._of_candidates = cube.candidates.sums(self._columns, free)
        self._next = cache(self._confirmed)

    def best(self) -> Choice:
        choices = [self._pruned(self._extended((start,))) for start in self._next((), _STARTS)]
        return max(choices, key=self._worth, default=())

    def appeal(self, sums: Floats, rest: Floats, totals: Floats, other_totals: Floats) -> Floats:
        """A factor on the gain of each segment, which is 0 for one that cannot be a cause."""
        toward_change = self.movement.subject.direction * self.lens.excess(sums, rest) > 0
        return (toward_change & (self.movement.own_part(totals) >= MIN_PART)).astype(float)

    def certainty(self, inside: Mask, outside: Mask) -> float:
        """In standard errors."""
        return min(self.movement.subject.direction * lens.t(inside, outside) for lens in self.lenses)

    def _is_sure(self, place: int, among: Mask) -> bool:
        """A pair that only narrows a sure value is no further finding, so it need not meet the pairs' limit."""
        certainty = self.certainty(self.cells[place] & among, ~self.cells[place] & among)
        if certainty < self.single_limit or not self.is_pair[place]:
            return bool(certainty >= self.single_limit)
        return certainty >= self.pair_limit or any(
            self._is_sure(half, among) for half in self.cube.candidates.halves(place)
        )

    def stands_out(self, inside: Mask, outside: Mask) -> bool:
        """With enough samples any difference is sure, even where all of the traffic moved."""
        ways = [(self.lens.change, self.lens.cells)]
        if type(self.lens) is Rate:
            ways.append((self.movement.change, self.cube.totals))
        direction = self.movement.subject.direction
        return all(
            direction * change(cells[outside].sum(axis=0)) < _CONTRAST * direction * change(cells[inside].sum(axis=0))
            for change, cells in ways
        )

    def _extended(self, choice: Choice) -> Choice:
        while len(choice) < MAX_CAUSES and (more := self._next(tuple(sorted(choice)), 1)):
            choice = (*choice, *more)
        return choice

    def _confirmed(self, choice: Choice, wanted: int) -> list[int]:
        """The best candidates among what the choice leaves. What it has claimed cannot be claimed by another name."""
        left = self._left(choice)
        columns = self._of_candidates - self.cube.candidates.sums(self._columns, self.free & ~left)
        (sums, totals), (rest, others) = self._split(columns), self._split(self._columns[left].sum(axis=0) - columns)
        gains = self.lens.gain(sums, rest) / self.lens.dispersion * self.appeal(sums, rest, totals, others)
        # The spread between groups says little of a few samples, so the likelihood must agree.
        plausible = gains >= np.where(self.is_pair, self.pair_limit, self.single_limit) ** 2 * self.lens.agreement
        scores = np.round(gains - self._pair_cost(gains, self.is_pair), 6)
        found: list[int] = []
        for place in [int(place) for place in np.argsort(-scores, kind="stable") if plausible[place]][:_TRIES]:
            if len(found) < wanted and self._is_sure(place, left):
                found.append(place)
        return found

    def _pruned(self, choice: Choice) -> Choice:
        """Without those that fall once the others are known."""
        for place in reversed(choice):
            others = tuple(other for other in choice if other != place)
            inside, outside = self.cells[place] & self._left(others), self._left(choice)
            within_another = any(not (self.cells[place] & ~self.cells[other]).any() for other in others)
            if within_another or not (self.stands_out(inside, outside) and self._is_sure(place, inside | outside)):
                return self._pruned(others)
        return choice

    def _worth(self, choice: Choice) -> float:
        whole = self.lens.cells[self.free].sum(axis=0)
        parts = [self.cells[place] & self._left(choice[:at]) for at, place in enumerate(choice)]
        sums = np.array([self.lens.cells[part].sum(axis=0) for part in (*parts, self._left(choice))])
        fits = self.lens.misfit(sums, whole) / self.lens.dispersion
        own = self.lens.gain(sums[:-1], sums[-1]) / self.lens.dispersion
        columns = np.array([self._columns[part].sum(axis=0) for part in (*parts, self._left(choice))])
        (_, totals), (_, others) = self._split(columns[:-1]), self._split(columns[-1])
        unappealing = own * (1 - self.appeal(sums[:-1], sums[-1], totals, others))
        costs = _SEGMENT_COST + self._pair_cost(own, self.is_pair[list(choice)]) + unappealing
        # Each further segment must also add a part of what the largest gains, or enough rows would split any cause.
        splitting = _PAIR_DISCOUNT / 2 * own.max(initial=0) * (len(choice) - 1)
        return round(float(fits.sum() - costs.sum() - splitting), 6) if choice else -np.inf

    def _left(self, choice: Choice) -> Mask:
        return self.free & ~self.cells[list(choice)].any(axis=0)

    def _split(self, columns: Floats) -> tuple[Floats, Floats]:
        width = self.lens.cells.shape[1]
        return columns[..., :width], columns[..., width:].reshape(*columns.shape[:-1], *self.cube.totals.shape[1:])

    @staticmethod
    def _pair_cost(gains: Floats, is_pair: Mask) -> Floats:
        return (_PAIR_COST + _PAIR_DISCOUNT * gains) * is_pair


class MixSearch(Search):
    """Looks for segments that grew or shrank, and whose level is unlike the rest's."""

    # The gap between the levels is tested only for a segment that has surely moved, so few comparisons are made.
    _SURE_GAP = 3.0

    def appeal(self, sums: Floats, rest: Floats, totals: Floats, other_totals: Floats) -> Floats:
        # That phones grew and that all else shrank is one finding, and the first is the plainer way to say it.
        shrank = self.lens.excess(sums, rest) < 0
        return np.where(self.movement.mix_part(totals, other_totals) >= MIN_PART, 1 - 0.02 * shrank, 0.0)

    def certainty(self, inside: Mask, outside: Mask) -> float:
        ts = [lens.t(inside, outside) for lens in self.lenses]
        if (moved := max(min(ts), -max(ts))) < self.single_limit:
            return moved
        groups, others = self.cube.by_group(inside), self.cube.by_group(outside)
        sums, rest = groups.sum(axis=0), others.sum(axis=0)
        error = jackknife_error(self.movement.gap(sums - groups, rest - others))
        return moved if abs(self.movement.gap(sums, rest)) > self._SURE_GAP * error else 0

    def stands_out(self, inside: Mask, outside: Mask) -> bool:
        totals = self.cube.totals
        return bool(self.movement.mix_part(totals[inside].sum(axis=0), totals[outside].sum(axis=0)) >= MIN_PART)


def _main_kind(cube: Cube, movement: Movement, place: int) -> Kind:
    sums = cube.totals[cube.candidates.cells[place]].sum(axis=0)
    return "mix" if movement.mix_part(sums, movement.whole - sums) > 2 * movement.own_part(sums) else "change"


def _suspect(cube: Cube, place: int, kind: Kind, field: int) -> Suspect:
    segments, cells = cube.candidates.segments, cube.candidates.cells
    sizes = cube.totals[:, : NOW + 1, field].sum(axis=1)
    shared, own = (cube.candidates.sums(sizes[:, None], among)[:, 0] for among in (cells[place], sizes > 0))
    overlap = ratio(shared, own + own[place] - shared)
    alike = [segments[other] for other in np.flatnonzero(overlap >= _SAME_TRAFFIC) if other != place]
    # A page whose route is spelt the same has no other name.
    aliases = [
        one for one in alike if len(one) <= len(segments[place]) and {*one.values()} != {*segments[place].values()}
    ]
    return Suspect(segments[place], kind, cells[place], aliases[:3])
