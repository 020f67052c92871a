"""Picks the values that are worth combining. A pair that moved shows in each of its two values alone."""

from collections.abc import Iterator, Mapping

import numpy as np

from raah.stats.explain.counting import Margin
from raah.stats.explain.cube import AMOUNT, SAMPLES, Cube
from raah.stats.explain.lenses import Lens, Rate, Timing, Volume
from raah.stats.explain.movement import Movement
from raah.stats.explain.windows import BEFORE, NOW
from raah.stats.inference import Floats

# The number of cells grows with both the values and the rows. With many rows, suspects stand out and fewer will do.
_MANY_ROWS = 300_000
_MIN_PART = 0.04
# Fewer samples than this could not pass any test, so they are no comparison that must be allowed for.
_TESTABLE = 10

Value = tuple[str, str]  # a dimension, and one of its values


def shortlist(
    margins: Mapping[str, Margin], movement: Movement, new_releases: Mapping[str, float]
) -> dict[str, list[str]]:
    """Each dimension's suspects, in the order of the dimensions."""
    rankings: dict[str, list[tuple[int, float, Value]]] = {}
    for name, margin in margins.items():
        if name == "release" and movement.subject.is_total:
            continue
        for way, scores in _scores(margin.sums, movement):
            best = [place for place in np.argsort(-scores)[:6] if scores[place] > 0 and margin.values[place]]
            ranked = [(rank, -scores[place], (name, margin.values[place])) for rank, place in enumerate(best)]
            rankings.setdefault(way, []).extend(ranked)
    size = AMOUNT if movement.subject.is_total else SAMPLES
    many = movement.whole[: NOW + 1, size].sum() > _MANY_ROWS
    chosen = {("release", release) for release in new_releases}
    # A large value can be half of a pair and yet look innocent, beside a second cause among the other values.
    for name in margins.keys() - {"release"}:
        large = margins[name].sums[:, NOW, size] >= (0.3 if many else 0.15) * movement.whole[NOW, size] + 1
        chosen |= {(name, margins[name].values[at]) for at in np.flatnonzero(large) if margins[name].values[at]}
    for way, ranked in rankings.items():
        strongest = sorted(ranked, key=lambda entry: entry[1])
        chosen |= {value for _, _, value in strongest[: 14 if way == "main" else 6]}
        if way == "main":
            chosen |= {value for rank, _, value in ranked if rank < (1 if many else 2)}
    listed = {name: sorted(value for one, value in chosen if one == name) for name in movement.subject.dimensions}
    return {name: values for name, values in listed.items() if values}


def comparisons(margins: Mapping[str, Margin], movement: Movement) -> tuple[int, int]:
    """How many single values and pairs could have been picked."""
    field = AMOUNT if movement.subject.is_total else SAMPLES
    sizes = [margin.sums[:, [BEFORE, NOW], field].sum(axis=1) for margin in margins.values()]
    counts = [count for size in sizes if (count := int((size >= _TESTABLE).sum())) > 1]
    return max(1, sum(counts)), max(1, (sum(counts) ** 2 - sum(count**2 for count in counts)) // 2)


def _scores(sums: Floats, movement: Movement) -> Iterator[tuple[str, Floats]]:
    cube, subject = Cube.of_margin(sums), movement.subject
    matters = movement.own_part(sums) >= _MIN_PART

    def toward_change(lens: Lens) -> Floats:
        rest = lens.whole - lens.cells
        return lens.gain(lens.cells, rest) * (subject.direction * lens.excess(lens.cells, rest) > 0) * matters

    if subject.is_total:
        yield "main", toward_change(Volume(cube, AMOUNT, movement.scale, movement.has_cycle))
        yield "plain", toward_change(Volume(cube, AMOUNT, movement.scale))
        return
    yield "main", toward_change(Timing(cube) if subject.is_percentile else Rate(cube))
    if subject.is_percentile:
        yield "tail", toward_change(Rate(cube))
    shifts = movement.mix_part(sums, sums.sum(axis=0) - sums) >= _MIN_PART
    for cyclic in {False, movement.has_cycle}:
        volume = Volume(cube, SAMPLES, movement.scale, cyclic)
        yield f"mix {cyclic}", volume.gain(volume.cells, volume.whole - volume.cells) * shifts
