"""Judges answers against what was planted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.planted.incidents import CAUSES, DIMENSIONS, METRICS, NO_CAUSES, Incident, Segment, make_incident

# Two names are the same segment if this part of their rows is shared, as when a country has one network.
SAME_ROWS = 0.95


def incidents(first_seed: int, count: int) -> Iterator[Incident]:
    """Every third has no cause."""
    for seed in range(first_seed, first_seed + count):
        rng = np.random.default_rng([seed, 1])
        metric = str(rng.choice(METRICS))
        impossible = {"pageviews": ("mix", "release"), "errors": ("mix",)}.get(metric, ())
        scenarios = NO_CAUSES if seed % 3 == 0 else [name for name in CAUSES if name not in impossible]
        yield make_incident(seed, metric, str(rng.choice(scenarios)))


def moved_most(incident: Incident) -> list[Segment]:
    """The simple method: of the values with 1 % of the rows, the one whose own figure moved furthest."""
    now, before = incident.rows["now"], incident.rows["before"]
    direction = np.sign(incident.measure(now) - incident.measure(before))
    moves = {}
    for name in (name for name in (*DIMENSIONS, "release") if name in incident.rows):
        for value in filter(None, incident.rows[name].names):
            rows = incident.rows[name].where(value)
            if 0.01 <= (rows & now).sum() / now.sum() < 1:
                earlier = rows & before if (rows & before).any() else before
                moves[name, value] = direction * (incident.measure(rows & now) - incident.measure(earlier))
    return [dict([max(moves, key=moves.__getitem__)])]


@dataclass
class Score:
    cases: int = 0
    right: int = 0
    named: int = 0
    planted: int = 0
    cases_without: int = 0
    false_alarms: int = 0

    def add(self, incident: Incident, named: Sequence[Segment]) -> bool:
        """True if the answer is wholly right."""
        right = sum(any(_same(incident, segment, one) for one in named) for segment in incident.planted)
        self.cases += 1
        self.right += right
        self.named += len(named)
        self.planted += len(incident.planted)
        self.cases_without += not incident.planted
        self.false_alarms += bool(named) and not incident.planted
        return right == len(named) == len(incident.planted)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, self.named + self.planted)

    @property
    def f1_given_a_cause(self) -> float:
        """For a method that always names one segment."""
        return 2 * self.right / max(1, self.named - self.false_alarms + self.planted)


def _same(incident: Incident, one: Segment, other: Segment) -> bool:
    if not incident.rows.keys() >= other.keys():
        return False
    first, second = (incident.matching(segment) & incident.rows["now"] for segment in (one, other))
    return (first & second).sum() >= SAME_ROWS * (first | second).sum()
