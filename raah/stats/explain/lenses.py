"""The ways in which a segment can differ from the rest: in its timings, in its rate, or in its amount.

A lens gives each entry four numbers that add up: what was seen and what it is measured against, before and now.
The methods take such sums along the last axis, for any number of segments at once.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from raah.stats.explain.cube import AMOUNT, GROUPS, LOGS, SAMPLES, Cube, add_up
from raah.stats.explain.windows import BEFORE, EARLIER_BEFORE, EARLIER_NOW, NOW
from raah.stats.inference import Floats, Mask, jackknife_error, ratio

# A value's level is drawn toward the overall one, as if it had so many ordinary samples more.
_PRIOR_SAMPLES = 5
_FEW = 20
THIN_BASELINE = 0.1  # of the amount now


class Lens(ABC):
    def __init__(self, cube: Cube, entries: Floats) -> None:
        self._cube, self._entries = cube, entries
        self.cells = add_up(cube.cell, entries, cube.size)
        self.whole: Floats = self.cells.sum(axis=0)

    @abstractmethod
    def change(self, sums: Floats) -> Floats:
        """The logarithm of the factor by which a segment moved."""

    @abstractmethod
    def misfit(self, sums: Floats, whole: Floats) -> Floats:
        """Twice the log-likelihood that is gained by letting a part move otherwise than the whole."""

    @abstractmethod
    def excess(self, sums: Floats, rest: Floats) -> Floats:
        """What a segment shows now beyond what it would if it had moved like the rest."""

    def gain(self, sums: Floats, rest: Floats) -> Floats:
        """How much better it fits to tell a segment from the rest, on the scale of `dispersion`."""
        whole = sums + rest
        return self.misfit(sums, whole) + self.misfit(rest, whole)

    def t(self, inside: Mask, outside: Mask) -> float:
        """The excess in standard errors, with each visitor as one observation."""
        groups, others = self._by_group(inside), self._by_group(outside)
        sums, rest = groups.sum(axis=0), others.sum(axis=0)
        error = jackknife_error(self.excess(sums - groups, rest - others))
        return float(self.excess(sums, rest)) / max(error, 1e-9)

    @cached_property
    def dispersion(self) -> float:
        """The gain that chance alone gives, on average."""
        groups = self._by_group(np.ones(self._cube.size, dtype=bool))
        return max(float(self.misfit(groups, self.whole).sum()) / (GROUPS - 1), 1e-6)

    @property
    def agreement(self) -> float:
        """The part of a squared limit that a gain must reach. Rows cluster less in a segment than in the whole."""
        return 1 / 3

    def _by_group(self, cells: Mask) -> Floats:
        kept = cells[self._cube.cell]
        return add_up(self._cube.group[kept], self._entries[kept], GROUPS)


class Timing(Lens):
    """Mean logarithms, beyond what each cell's dimensions lead one to expect."""

    def __init__(self, cube: Cube) -> None:
        samples = cube.sums[:, SAMPLES]
        unexpected = cube.sums[:, LOGS] - samples * _levels(cube, LOGS)[cube.cell]
        super().__init__(cube, _before_and_now(cube, unexpected, samples))

    def change(self, sums: Floats) -> Floats:
        before, samples_before, now, samples_now = _columns(sums)
        return ratio(now, samples_now) - ratio(before, samples_before)

    def misfit(self, sums: Floats, whole: Floats) -> Floats:
        return _weight(sums) * (self.change(sums) - self.change(whole)) ** 2

    def excess(self, sums: Floats, rest: Floats) -> Floats:
        return _weight(sums) * (self.change(sums) - self.change(rest))


class Rate(Lens):
    """Amounts, against what each cell's samples and dimensions lead one to expect."""

    def __init__(self, cube: Cube, entries: Floats | None = None) -> None:
        if entries is None:
            expected = cube.sums[:, SAMPLES] * _levels(cube, AMOUNT)[cube.cell]
            samples = cube.totals[:, :, SAMPLES].sum(axis=0)
            amounts = _topped_up(cube, float(ratio(samples[NOW], samples[BEFORE])))
            entries = _before_and_now(cube, amounts, expected)
        super().__init__(cube, entries)

    def change(self, sums: Floats) -> Floats:
        before, now, odds = self._read(sums)
        # One more in all, split as no change would split it, keeps zeros finite.
        factor = ratio(now + odds / (1 + odds), odds * (before + 1 / (1 + odds)))
        return np.log(np.where(odds > 0, np.maximum(factor, 1e-12), 1.0))

    def misfit(self, sums: Floats, whole: Floats) -> Floats:
        before, now, odds = self._read(sums)
        tilted = odds * np.exp(self.change(whole))
        expected_before = (before + now) / (1 + tilted)
        deviance = _surprise(before, expected_before) + _surprise(now, expected_before * tilted)
        return np.where(odds > 0, 2 * deviance, 0.0)

    def excess(self, sums: Floats, rest: Floats) -> Floats:
        before, now, odds = self._read(sums)
        return np.where(odds > 0, now - before * odds * np.exp(self.change(rest)), 0.0)

    @property
    def agreement(self) -> float:
        # Most segments of a baseline this small have none, which the groups mistake for a sure zero.
        return 1 / min(self.dispersion, 1) if self.whole[0] < _FEW else super().agreement

    def _read(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """The two amounts, and the ratio that they would have with no change; 0 if that is unknown."""
        before, expected_before, now, expected_now = _columns(sums)
        return np.maximum(before, 0), np.maximum(now, 0), ratio(np.maximum(expected_now, 0), expected_before)


class Volume(Rate):
    """One field's totals. With `cyclic`, a segment is expected to move as it did a day or a week earlier."""

    def __init__(self, cube: Cube, field: int, scale: float, cyclic: bool = False) -> None:
        order = (BEFORE, EARLIER_BEFORE if cyclic else -1, NOW, EARLIER_NOW if cyclic else -1)
        amounts = _topped_up(cube, scale) if field == AMOUNT else cube.sums[:, field]
        super().__init__(cube, amounts[:, None] * (cube.window[:, None] == order))
        self._usual_odds = float(self.whole[3] / self.whole[1]) if cyclic else scale
        # What a small segment did last time is mostly chance, so the whole has a say in what is usual for it.
        self._prior = float(self.whole[1]) / 500 if cyclic else 1.0

    def _read(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        before, earlier_before, now, earlier_now = np.maximum(_columns(sums), 0)
        return before, now, (earlier_now + self._prior * self._usual_odds) / (earlier_before + self._prior)


def _columns(sums: Floats) -> Floats:
    return np.moveaxis(sums, -1, 0)


def _weight(sums: Floats) -> Floats:
    _, before, _, now = np.maximum(_columns(sums), 0)
    return ratio(before * now, before + now)


def _surprise(seen: Floats, expected: Floats) -> Floats:
    return seen * np.log(np.maximum(ratio(seen, expected), 1e-12))


def _topped_up(cube: Cube, scale: float) -> Floats:
    """The amounts, with a nearly empty baseline filled in proportion to its samples.

    Nothing can be a multiple of no errors at all. Then what matters is where they are, against where the traffic is.
    """
    whole = cube.totals.sum(axis=0)
    lacking = max(0, THIN_BASELINE * ratio(whole[NOW, AMOUNT], scale) - whole[BEFORE, AMOUNT])
    spread: Floats = cube.sums[:, SAMPLES] * (cube.window == BEFORE) * ratio(lacking, whole[BEFORE, SAMPLES])
    return cube.sums[:, AMOUNT] + spread


def _before_and_now(cube: Cube, seen: Floats, against: Floats) -> Floats:
    before, now = cube.window == BEFORE, cube.window == NOW
    return np.stack([seen * before, against * before, seen * now, against * now], axis=1)


def _levels(cube: Cube, field: int) -> Floats:
    """Each cell's usual mean, as the sum (for logs) or the product of one effect for each dimension.

    Measured against this, a segment does not seem to get worse when its traffic only shifts toward a slow endpoint.
    """
    samples, seen = cube.totals[:, : NOW + 1, SAMPLES], cube.totals[:, : NOW + 1, field]
    adds = field == LOGS
    by_window = ratio(seen.sum(axis=0), samples.sum(axis=0))
    prior = _PRIOR_SAMPLES * (1 if adds else max(float(by_window.max()), 1e-9))
    levels = np.full(cube.size, 0.0 if adds else 1.0)
    for _ in range(8):
        for codes in (codes for name, codes in cube.codes.items() if name != "release"):
            if adds:
                left = (seen - samples * (levels[:, None] + by_window)).sum(axis=1)
                levels += (np.bincount(codes, left) / (np.bincount(codes, samples.sum(axis=1)) + prior))[codes]
            else:
                fitted = levels * (samples @ by_window)
                levels *= ((np.bincount(codes, seen.sum(axis=1)) + prior) / (np.bincount(codes, fitted) + prior))[codes]
        if adds:
            by_window = ratio((seen - samples * levels[:, None]).sum(axis=0), samples.sum(axis=0))
        else:
            by_window = ratio(seen.sum(axis=0), levels @ samples)
    return levels
