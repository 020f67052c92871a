"""What a ranking of factors consists of."""

from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any, Literal, NamedTuple

Kind = Literal["lcp", "inp", "cls", "error", "endpoint", "script"]


class Suspect(NamedTuple):
    """Something that a visit can meet."""

    kind: Kind
    value: str | None = None


@dataclass(frozen=True)
class Factor:
    """The figures after `visits` are None where there is not enough data."""

    factor: Kind
    value: str | None
    visits: int  # that met it before they converted or left
    effect: float | None = None  # on their conversion rate, in percentage points
    low: float | None = None
    high: float | None = None
    significant: bool = False  # it surely goes with fewer conversions, however many factors were tried
    lost_conversions: int | None = None
    lost_revenue: dict[str, float] = field(default_factory=dict)  # by currency
    conversion_rate: float | None = None  # of those that could be compared
    enough_data: bool = False


@dataclass(frozen=True)
class Impact:
    factors: list[Factor]
    visits: int
    conversions: int
    sampled: float = 100  # the percentage of the visitors who were looked at
    omitted_days: list[date] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"omitted_days": [day.isoformat() for day in self.omitted_days]}
