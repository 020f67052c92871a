"""How much of a change each cause makes up, in the metric's own unit.

Each cause in turn, and the rest of the traffic, is set back to its baseline, and the metric is worked out again. A
percentile is not a sum, so the order matters; a share is the mean over all orders (the Shapley value).
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import permutations

import numpy as np

from raah.stats.explain.counting import Histograms
from raah.stats.explain.cube import AMOUNT, SAMPLES, Cube
from raah.stats.explain.movement import Movement
from raah.stats.explain.windows import BEFORE, NOW
from raah.stats.inference import Floats, Mask, ratio


def of_percentile(histograms: Histograms, level: float) -> list[float]:
    def percentile(counts: Floats) -> float:
        reached = np.cumsum(counts)
        return float(histograms.bins[np.searchsorted(reached, level * reached[-1])])

    samples = histograms.counts[-1].sum(axis=1)
    return _shapley(histograms.counts, float(ratio(samples[NOW], samples[BEFORE])) or 1, percentile)


def of_sums(cube: Cube, movement: Movement, causes: Sequence[Mask]) -> list[float]:
    left, pieces = np.ones(cube.size, dtype=bool), []
    for cells in (*causes, left):
        pieces.append(cube.totals[cells & left].sum(axis=0))
        left = left & ~cells
    sums = np.array(pieces)
    if movement.subject.is_total:
        return _shapley(sums, movement.scale, lambda fields: float(fields[AMOUNT]))
    growth = float(ratio(sums[-1, NOW, SAMPLES], sums[-1, BEFORE, SAMPLES])) or 1
    return _shapley(sums, growth, lambda fields: float(ratio(fields[AMOUNT], fields[SAMPLES])))


def _shapley(pieces: Floats, growth: float, metric: Callable[[Floats], float]) -> list[float]:
    """Percentages for all pieces but the last. `growth` keeps a change in overall traffic from counting."""

    @cache
    def value(changed: frozenset[int]) -> float:
        states = [piece[NOW] if at in changed else piece[BEFORE] * growth for at, piece in enumerate(pieces)]
        return metric(np.sum(states, axis=0))

    effects = np.zeros(len(pieces))
    for order in permutations(range(len(pieces))):
        for step, at in enumerate(order):
            effects[at] += value(frozenset(order[: step + 1])) - value(frozenset(order[:step]))
    parts = np.maximum(effects * np.sign(effects.sum()), 0)
    # Where something pulled the other way, the causes share all of the change, not more than all.
    return [float(part) for part in 100 * ratio(parts, parts.sum())[:-1]]
