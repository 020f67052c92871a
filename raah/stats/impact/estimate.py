"""From the tallies to each suspect's effect, its error, and whether it stands up among the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from raah.stats.impact.findings import Kind
from raah.stats.impact.packing import FIRST_MOMENT, MOMENTS, NEVER
from raah.stats.impact.tallies import EVERY_STEP, TIMED_KINDS, Tallies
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


def visits_struck(tallies: Tallies, suspect: int) -> float:
    return float(tallies.count[(tallies.suspect == suspect) & (tallies.stay == 0)].sum())


def estimate(tallies: Tallies, suspect: int, kind: Kind) -> Estimate | None:
    """The mean gap in conversion between a visit that is struck and those beside it that are not yet."""
    own = (tallies.suspect == suspect) & (tallies.stay > 0)
    pool = own
    if kind in TIMED_KINDS:
        pool = (tallies.suspect == EVERY_STEP) & (tallies.sees_blocking | (kind != "script"))
    hit = own & (tallies.onset >= FIRST_MOMENT) & (tallies.onset < tallies.stay)
    places, place = np.unique(tallies.stratum[hit] * MOMENTS + tallies.onset[hit], return_inverse=True)
    struck = np.bincount(place, tallies.count[hit]).astype(float)
    struck_converted = np.bincount(place, (tallies.count * tallies.converted)[hit]).astype(float)

    def not_yet_struck(rows: Mask) -> Floats:
        present = _present(tallies, pool & rows, np.zeros_like(tallies.stay), places)
        return present - _present(tallies, own & rows, tallies.onset, places)

    everyone, in_time = np.ones_like(own), own & (tallies.onset != NEVER)
    spared, spared_converted = not_yet_struck(everyone), not_yet_struck(tallies.converted)
    struck_later = _present(tallies, in_time, np.zeros_like(tallies.stay), places)
    struck_later -= _present(tallies, in_time, tallies.onset, places)

    weights = np.minimum(struck, _MAX_STAND_INS * spared)
    compared, size = float(weights.sum()), struck + spared
    pooled = ratio(struck_converted + spared_converted, size)
    expected = min(weights @ pooled, np.where(weights > 0, spared, 0) @ pooled)
    if compared < max(_MIN_COMPARED, _MIN_PART_COMPARED * visits_struck(tallies, suspect)) or expected < _MIN_EXPECTED:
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


def _present(tallies: Tallies, rows: Mask, since: Integers, places: Integers) -> Floats:
    """At each place (a stratum and a moment), how many of the rows count: each does from `since` while it stays."""
    rows = rows & (since < tallies.stay)
    base, count = tallies.stratum[rows] * MOMENTS, tallies.count[rows]
    edges = np.concatenate([base + since[rows], base + tallies.stay[rows]])
    order = np.argsort(edges)
    running = np.concatenate([[0.0], np.cumsum(np.concatenate([count, -count])[order])])
    return running[np.searchsorted(edges[order], places, side="right")]
