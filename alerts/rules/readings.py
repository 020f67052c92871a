"""Reads many rules' figures in few queries.

Rules with the same project, period and filters share a query. So do those that differ only in one value, such as one
rule for each endpoint: that dimension groups the query.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from alerts.models import Rule
from raah.errors import RaahError
from raah.projects.models import Project
from raah.stats import catalog, dimensions, engine, metrics
from raah.stats.query import Filter, Match, Period, Query, Row, Value
from raah.store.connection import StoreUnavailable

logger = logging.getLogger(__name__)


class Question(NamedTuple):
    project: Project
    period: Period
    filters: tuple[Filter, ...]
    metric: str


class Reading(NamedTuple):
    value: float | None
    samples: int


# A figure, or why there is none.
Answers = Mapping[Question, float | str | None]


class Unanswered(Exception):
    pass


def questions(rule: Rule, end: datetime) -> tuple[Question, Question]:
    """For a rule's value in the window up to `end`, and for its number of samples."""
    value = Question(rule.project, Period(end - rule.window, end), rule.conditions, rule.metric)
    if rule.metric != "conversion_rate":
        return value, value._replace(metric=rule.measure.samples)
    # The visits that could have converted. Counting those that did would hide a fall to none.
    chances = [one for one in value.filters if isinstance(one, Match)]
    chances = [one for one in chances if not dimensions.find(one.dimension).of_custom_events]
    return value, value._replace(metric="visits", filters=tuple(chances))


def reading(rule: Rule, value: float | str | None, samples: float | str | None) -> Reading:
    if isinstance(value, str) or isinstance(samples, str):
        raise Unanswered(value if isinstance(value, str) else samples)
    return Reading(float(value or 0) if rule.adds_up or value is not None else None, int(samples or 0))


def answer(asked: Iterable[Question]) -> dict[Question, float | str | None]:
    groups: dict[tuple[Project, Period, tuple[Filter, ...], str], list[tuple[Question, Value]]] = defaultdict(list)
    for question in dict.fromkeys(asked):
        rest, dimension, value = _split(question)
        groups[question.project, question.period, rest, dimension].append((question, value))
    answers: dict[Question, float | str | None] = {}
    outage = ""
    for (project, period, filters, dimension), members in groups.items():
        try:
            if outage:
                raise StoreUnavailable(outage)
            rows = _rows(project, period, filters, dimension, members)
            answers |= {one: rows[value].get(one.metric, _nothing(one.metric)) for one, value in members}
        except Exception as error:
            if not isinstance(error, RaahError):
                logger.exception("A query for the alerts of %s failed", project.public_id)
            reason = str(error) if isinstance(error, RaahError) else "The query failed. The server's log has the cause."
            outage = reason if isinstance(error, StoreUnavailable) else ""
            answers |= {one: reason for one, _ in members}
    return answers


def _split(question: Question) -> tuple[tuple[Filter, ...], str, Value]:
    """Takes out the last filter that names one value. A conversion rate is 0, not absent, without a row."""
    for one in reversed(question.filters) if question.metric != "conversion_rate" else ():
        if isinstance(one, Match) and one.operator == "is" and len(one.values) == 1 and one.values[0]:
            return tuple(other for other in question.filters if other is not one), one.dimension, one.values[0]
    return question.filters, "", None


def _rows(
    project: Project, period: Period, filters: tuple[Filter, ...], dimension: str, members: list[tuple[Question, Value]]
) -> dict[Value, Row]:
    names = list(dict.fromkeys(question.metric for question, _ in members))
    values = tuple(dict.fromkeys(value for _, value in members))
    by = [dimension] if len(values) > 1 else []
    if dimension:
        filters = (*filters, Match(dimension, "is", values))
    rows: dict[Value, Row] = defaultdict(dict)
    for start in range(0, len(names), catalog.MAX_METRICS):
        query = Query(project, period, names[start : start + catalog.MAX_METRICS], by, filters, limit=len(values))
        for row in engine.run(query).rows:
            rows[row[dimension] if by else values[0]] |= row
    return rows


def _nothing(metric: str) -> int | None:
    return 0 if metrics.find(metric).shape == "count" else None
