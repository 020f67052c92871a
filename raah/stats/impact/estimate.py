"""From the tallies to each suspect's effect, its error, and whether it stands up among the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from raah.stats.impact.packing import FIRST_MOMENT, MOMENTS, NEVER
from raah.stats.impact.tallies import Tallies
from raah.stats.inference import NORMAL, Floats, Integers, Mask, ratio

# The chance that any harmless factor is called costly. It matches one end of a 95 % interval.
FALSE_ALARMS = 0.025
# One unharmed visit may stand in for at most so many that were struck.
_MAX_STAND_INS = 10
# An estimate needs so many struck visits with a comparison, such a part of them all, and so many conversions
# expected on each side.
_MIN_COMPARED, _MIN_PART_COMPARED, _MIN_EXPECTED = 30, 0.25, 5
# If nearly all the others are struck later, there is no telling what would have happened without it.
_MAX_STRUCK_LATER = 0.9


@dataclass(frozen=True)
class Estimate:
    """Rates from 0 to 1."""

    rate: float
    effect: float
    error: float


class Presence:
    """How many of some tallies stand at each place, which is a stratum and a moment, and how many of those convert."""

    def __init__(self, tallies: Tallies, rows: Mask | bool = True, since: Integers | int = 0) -> None:
        """Each of the rows counts from the moment `since`, for as long as it stays."""
        kept = rows & (since < tallies.stay)
        base = tallies.stratum * MOMENTS
        edges = np.concatenate([(base + since)[kept], (base + tallies.stay)[kept]])
        counts = np.stack([tallies.count, tallies.count * tallies.converted])[:, kept]
        order = np.argsort(edges)
        self._edges = edges[order]
        self._running = np.pad(np.hstack([counts, -counts])[:, order].cumsum(axis=1), ((0, 0), (1, 0)))

    def at(self, places: Integers) -> Floats:
        return self._running[:, np.searchsorted(self._edges, places, side="right")]


def visits_struck(tallies: Tallies) -> float:
    return float(tallies.count[tallies.stay == 0].sum())


def estimate(own: Tallies, pool: Presence | None) -> Estimate | None:
    """The mean gap in conversion between a visit that is struck and those beside it that are not yet.

    They are found in `pool`, or else among the suspect's own measurements.
    """
    hit = (own.onset >= FIRST_MOMENT) & (own.onset < own.stay)
    places, place = np.unique(own.stratum[hit] * MOMENTS + own.onset[hit], return_inverse=True)
    struck = np.bincount(place, own.count[hit]).astype(float)
    struck_converted = np.bincount(place, (own.count * own.converted)[hit]).astype(float)
    struck_so_far = Presence(own, since=own.onset).at(places)
    spared, spared_converted = (pool or Presence(own)).at(places) - struck_so_far
    struck_later, _ = Presence(own, own.onset != NEVER).at(places) - struck_so_far

    weights = np.minimum(struck, _MAX_STAND_INS * spared)
    compared, size = float(weights.sum()), struck + spared
    pooled = ratio(struck_converted + spared_converted, size)
    expected = min(weights @ pooled, np.where(weights > 0, spared, 0) @ pooled)
    if compared < max(_MIN_COMPARED, _MIN_PART_COMPARED * visits_struck(own)) or expected < _MIN_EXPECTED:
        return None
    # Some of those compared with lose as much at a later step, which hides that part of the effect.
    visible = 1 - weights @ ratio(struck_later, spared) / compared
    if visible < 1 - _MAX_STRUCK_LATER:
        return None
    rate = float(weights @ ratio(struck_converted, struck)) / compared
    gap = rate - weights @ ratio(spared_converted, spared) / compared
    # As in a log-rank test, a visit's comparisons at different steps are uncorrelated, so their variances add.
    variances = pooled * (1 - pooled) * ratio(size**2, (size - 1) * struck * spared)
    error = np.sqrt(weights**2 @ variances) / compared
    return Estimate(rate, float(gap / visible), float(error / visible))


def surely_costly(estimates: Sequence[Estimate | None]) -> list[bool]:
    """Holm's correction, which holds however the factors go together."""
    chances = {at: NORMAL.cdf(one.effect / max(one.error, 1e-12)) for at, one in enumerate(estimates) if one}
    sure = [False] * len(estimates)
    for rank, at in enumerate(sorted(chances, key=chances.__getitem__)):
        if chances[at] > FALSE_ALARMS / (len(chances) - rank):
            break
        sure[at] = True
    return sure
