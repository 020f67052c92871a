"""A query's figures over a window that slides through time, each exactly as a query of that window would give it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from raah.stats import catalog, metrics
from raah.stats.families import Family
from raah.stats.planner import Plan
from raah.stats.query import Period, Query, Row
from raah.stats.scope import Scope
from raah.stats.statement import parts_of, statement

# Stands in for the window: like it, this dimension needs the time of each raw row.
_BY_TIME = "time:minute"


class _WindowScope(Scope):
    """Puts each row into every window that holds it. Windows are numbered back from the period's end."""

    def __init__(self, query: Query, step_ms: int, overlap: int) -> None:
        super().__init__(query.project, query.period)
        self._step_ms, self._overlap = step_ms, overlap

    def dimension(self, family: Family, name: str) -> str:
        if name != _BY_TIME:
            return super().dimension(family, name)
        last, step = self.bind(self.span.end - 1, "Int64"), self.bind(self._step_ms, "Int64")
        earliest = f"intDiv({last} - {family.column('time')}, {step})"
        return f"({earliest} - arrayJoin(range({self.bind(self._overlap, 'UInt8')})))"


def sliding(query: Query, window: timedelta, overlap: int) -> dict[datetime, Row]:
    """By each window's end, oldest first. The ends lie in the query's period, `window / overlap` apart."""
    catalog.check(query)
    span, step_ms = Scope(query.project, query.period).span, round(window.total_seconds() * 1000 / overlap)
    count, end = -(-(span.end - span.start) // step_ms), datetime.fromtimestamp(span.end / 1000, UTC)
    ends = [end - timedelta(milliseconds=step_ms * number) for number in range(count)]
    query = replace(query, period=Period(ends[-1] - window, end), dimensions=[_BY_TIME])
    scope, parts = _WindowScope(query, step_ms, overlap), parts_of(query)
    reads = Plan(scope, parts).reads
    found = {row[0]: row[1:] for row in scope.fetch(statement(query, parts, reads, True))} if reads else {}
    nothing = [metrics.find(name).without_data for name in query.metrics]
    return {
        ends[number]: dict(zip(query.metrics, found.get(number, nothing), strict=True))
        for number in reversed(range(count))
    }
