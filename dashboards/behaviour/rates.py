"""Conversions and their rate, as every page names and draws them."""

from collections.abc import Sequence

from dashboards.parts import Column, State, TimeChart
from dashboards.parts.dates import Dates
from raah.stats.query import Did, Filter, Match, Row
from raah.stats.values import percent

CONVERSIONS = Column.of("visits", label="Conversions", description="Visits that met the goal, each counted once.")
RATE = Column(
    "rate", "Conversion rate", "percent", "Conversions, as a share of all visits.", better="higher", samples="chances"
)


class RateChart(TimeChart):
    """The share of the state's visits that have an action which meets all of `goal`."""

    def __init__(self, state: State, goal: Sequence[Match], impact_url: str | None, short: bool = False) -> None:
        super().__init__(state, "chart", [RATE], short=short)
        self.goal = goal
        self.impact_url = impact_url

    def buckets(self, dates: Dates) -> list[Row]:
        converted = self.state.narrowed(*self.goal)
        chances, met = (state.rows(["visits"], [self.time], dates=dates) for state in (self.state, converted))
        # On a day that keeps only totals, one of the two may be left out.
        unknown = {day.isoformat() for day in self.state.omitted_days}
        return [
            every
            | {
                "chances": every["visits"],
                "rate": None if every[self.time][:10] in unknown else percent(some["visits"], every["visits"]),
            }
            for every, some in zip(chances, met, strict=True)
        ]

    def subject(self) -> tuple[str, list[Filter]] | None:
        # The metric takes every filter for a visit's actions to be a part of the goal.
        if any(isinstance(one, Did) for one in self.state.filters) or len(self.goal) > 1:
            return None
        return "conversion_rate", [*self.state.filters, Did(self.goal[0])]

    def actions(self) -> dict[str, str | None]:
        return {"Impact": self.impact_url} | super().actions()
