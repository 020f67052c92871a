"""What can be asked. The API, the pages, alerts and reports all build a Query and hand it to `engine.run`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from raah.errors import RaahError
from raah.projects.models import Project

Operator = Literal["is", "is_not", "contains", "not_contains", "matches"]
Value = str | int | None
Row = dict[str, Any]


class InvalidQuery(RaahError):
    code = "invalid_query"


@dataclass(frozen=True)
class Match:
    dimension: str
    operator: Operator
    values: tuple[Value, ...]

    def as_json(self) -> list[Any]:
        return [self.dimension, self.operator, list(self.values)]


@dataclass(frozen=True)
class Did:
    """Selects whole visits by whether any of their actions matches."""

    match: Match
    negated: bool = False

    def as_json(self) -> list[Any]:
        return ["did_not" if self.negated else "did", self.match.as_json()]


Filter = Match | Did


@dataclass(frozen=True)
class Period:
    """Each bound is a local date, which is included, or an aware datetime, which is excluded at the end."""

    start: date
    end: date


@dataclass(frozen=True)
class Query:
    project: Project
    period: Period
    metrics: Sequence[str]
    dimensions: Sequence[str] = ()
    filters: Sequence[Filter] = ()
    order_by: Sequence[tuple[str, Literal["asc", "desc"]]] = ()
    limit: int | None = None  # by default 100 rows, or every bucket of a time series
    offset: int = 0


@dataclass(frozen=True)
class Result:
    rows: list[Row]
    # Days that keep only daily totals, which cannot answer this query.
    omitted_days: list[date] = field(default_factory=list)
