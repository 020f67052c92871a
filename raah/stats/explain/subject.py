"""A metric as sums that add up over segments.

Every metric becomes an `amount` out of a number of `samples`. For a percentile, the amount is the samples above a
threshold, since only those that cross it move the percentile; `logs` sums their logarithms, in which a slowdown by
one factor looks the same in a fast segment as in a slow one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from raah.stats import catalog, dimensions
from raah.stats.families import TRAFFIC
from raah.stats.metrics import Metric
from raah.stats.query import Filter, Match
from raah.stats.scope import Scope, columns_of
from raah.store.measures import MEASURES
from raah.store.tables import PHASES, VISIT_COLUMNS, VITAL_PARTS

# Of two names for the same traffic, the earlier is used.
SEARCHED = (
    *("release", "endpoint", "host", "page", "route", "isp", "country", "region"),
    *("utm_campaign", "source", "device", "browser", "os"),
)
_OF_WHOLE_VISITS = frozenset([*VISIT_COLUMNS, "visit", "exit_page"])
# A sketch's percentile lies up to 0.8 % below the samples that it stands for.
_ABOVE_SKETCH = 1.01


@dataclass(frozen=True)
class Subject:
    metric: Metric
    asked_filters: Sequence[Filter]
    baseline: float
    now: float

    @property
    def direction(self) -> int:
        return 1 if self.now > self.baseline else -1

    @property
    def is_total(self) -> bool:
        return self.metric.shape in ("count", "sum")

    @property
    def is_percentile(self) -> bool:
        return self.metric.shape == "percentile"

    @cached_property
    def filters(self) -> list[Filter]:
        """Those that select the samples. A conversion rate's others select the amount."""
        if self.metric.name != "conversion_rate":
            return list(self.asked_filters)
        matches = [one for one in self.asked_filters if isinstance(one, Match)]
        return [one for one in matches if not dimensions.find(one.dimension).of_custom_events]

    @property
    def traffic_filters(self) -> list[Filter]:
        """Those that page views can take too."""
        matches = [(one, dimensions.find(one.dimension)) for one in self.filters if isinstance(one, Match)]
        return [one for one, dimension in matches if dimension.groups == dimensions.GROUPS]

    @cached_property
    def dimensions(self) -> list[str]:
        names = [name for name in SEARCHED if catalog.supports(self.metric.name, name)]
        if self._measure_is_distinct and self.metric.family.group == "traffic":
            # A visit has many pages but one entry page, so only the latter's counts add up.
            names = ["entry_page" if name == "page" else name for name in names if name not in ("route", "release")]
        return [name for name in names if name not in catalog.pinned(self.filters)]

    @property
    def value(self) -> str:
        """The column of which a percentile is taken."""
        return self.metric.measures[0].removesuffix("_sketch").removeprefix("phase_")

    @property
    def phases(self) -> dict[str, str]:
        """Each phase of a timing → the metric of its mean."""
        if not self.is_percentile:
            return {}
        if self.value == "duration":
            return {phase: f"phase_{phase}_avg" for phase in PHASES}
        return {part: f"{self.value}_{part}_avg" for part in VITAL_PARTS.get(self.value, ())}

    def rows(self, scope: Scope) -> str:
        rows = scope.rows(self.metric.family, self.filters, self.dimensions)
        if self.is_percentile:
            return f"{rows} AND {self.value} IS NOT NULL"
        return f"{rows} AND entry" if self._counts_entries and self.is_total else rows

    def sums(self, scope: Scope, rough: bool = False) -> list[str]:
        """The samples, the amount and the logs of a group of rows. With `rough`, visits may stand for visitors."""
        measures = self.metric.measures
        if self.is_percentile:
            value, floor = f"assumeNotNull({self.value})", scope.bind(self._floor, "Float32")
            threshold = scope.bind(min(self.baseline, self.now) * _ABOVE_SKETCH, "Float32")
            parts = ["count()", f"countIf({value} > {threshold})", f"sum(log({value} + {floor}))"]
        elif self.metric.name == "conversion_rate":
            goal = [one for one in self.asked_filters if one not in self.filters]
            converted = " AND ".join(scope.conditions(TRAFFIC, goal)) or "true"
            parts = [self._sql("visits"), f"uniqExactIf(visit, {converted})", "0"]
        elif rough and self._counts_entries:
            parts = ["0", "count()", "0"]
        else:
            parts = ["0" if self.is_total else self._sql(measures[1]), self._sql(measures[0]), "0"]
        return parts

    @property
    def _floor(self) -> float:
        """Keeps zeros, and differences that no one could notice, from weighing on the logarithms."""
        return max(min(self.baseline, self.now) / 50, 0.01 if self.metric.unit == "score" else 1)

    @property
    def _measure_is_distinct(self) -> bool:
        return MEASURES[self.metric.family.table][self.metric.measures[0]].distinct

    @property
    def _counts_entries(self) -> bool:
        """Whether visits can be counted by their first actions, which is far cheaper."""
        family = self.metric.family
        return family is TRAFFIC and self._measure_is_distinct and columns_of(family, self.filters) <= _OF_WHOLE_VISITS

    def _sql(self, name: str) -> str:
        if name == "visits" and self._counts_entries:
            return "countIf(entry)"
        return MEASURES[self.metric.family.table][name].sql
