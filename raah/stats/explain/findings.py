"""What an explanation consists of."""

from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from raah.stats.query import Match

Verdict = Literal["causes", "everywhere", "unclear", "usual", "noise", "no_data"]
# The segment's own figure moved; or its part of the traffic did; or, for a count or a sum, its amount
Kind = Literal["change", "mix", "volume"]
Segment = dict[str, str]


def filters_of(segment: Segment) -> list[Match]:
    return [Match(dimension, "is", (value,)) for dimension, value in segment.items()]


@dataclass(frozen=True)
class Phase:
    """The part of a timing that moved most, as means in ms."""

    name: str
    baseline: float
    value: float


@dataclass(frozen=True)
class Cause:
    segment: Segment
    kind: Kind
    share: float  # percent of the change
    baseline: float | None
    value: float | None
    visits: int  # of the segment, in the period
    # The segment's percentage of the samples; None for a count or a sum
    baseline_traffic: float | None = None
    traffic: float | None = None
    phase: Phase | None = None
    recurring: bool = False  # it did much the same a day or a week earlier
    aliases: list[Segment] = field(default_factory=list)  # other names for nearly the same traffic
    sentence: str = ""

    @property
    def filters(self) -> list[Match]:
        return filters_of(self.segment)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Explanation:
    metric: str
    verdict: Verdict
    baseline: float | None
    value: float | None
    baseline_from: datetime
    baseline_to: datetime  # excluded
    causes: list[Cause] = field(default_factory=list)
    phase: Phase | None = None
    cycle: Literal["day", "week"] | None = None  # how far back the same two periods were looked at
    new_releases: list[str] = field(default_factory=list)
    omitted_days: list[date] = field(default_factory=list)
    summary: str = ""

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "baseline_from": self.baseline_from.isoformat(),
            "baseline_to": self.baseline_to.isoformat(),
            "omitted_days": [day.isoformat() for day in self.omitted_days],
        }
