"""Turns a project, a period, dimensions and filters into pieces of SQL, with every value bound as a parameter.

The engine builds on this, and so does each report that needs rows rather than metrics:

    scope = Scope(project, period)
    scope.fetch(f"SELECT visit, count() FROM {scope.rows(TRAFFIC, filters)} GROUP BY visit")
"""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from raah.projects.models import Project
from raah.stats import dimensions
from raah.stats.dimensions import PROP_PREFIX
from raah.stats.families import TRAFFIC, Family
from raah.stats.query import Did, Filter, InvalidQuery, Match, Period, Value
from raah.stats.timeline import SECONDS, Span
from raah.store import connection
from raah.store.ledger import hidden_origins
from raah.store.tables import ACTIONS, OF_VISITS, VISIT_FACTS, VISIT_NUMBER_BITS, with_visit_facts

_DATE_BUCKETS = {"day": "day", "week": "toMonday(day)", "month": "toStartOfMonth(day)"}


class Scope:
    def __init__(self, project: Project, period: Period) -> None:
        self.project = project
        self.span = Span.of(period, project.timezone)
        self.parameters: dict[str, Any] = {}
        self._placeholders: dict[tuple[str, str], str] = {}

    def bind(self, value: Any, kind: str) -> str:
        """A placeholder for a value of a ClickHouse type. Equal values share one, so equal SQL means equal rows."""
        key = (kind, repr(value))
        if key not in self._placeholders:
            name = f"p{len(self.parameters)}"
            self.parameters[name] = value
            self._placeholders[key] = f"{{{name}:{kind}}}"
        return self._placeholders[key]

    def fetch(self, sql: str) -> connection.Rows:
        return connection.report(sql, self.parameters)

    def rows(
        self, family: Family, filters: Sequence[Filter] = (), using: Sequence[str] = (), days: Sequence[date] = ()
    ) -> str:
        """What follows FROM to read the family's matching raw rows; it ends in a condition that AND can extend.

        `using` names the dimensions that the statement selects. `days` narrows the period.
        """
        conditions = [self.days(days), *self.conditions(family, filters, using)]
        if self.span.partial_days.intersection(days or self.span.partial_days):
            time = family.column("time")
            conditions.append(f"{time} >= {self.bind(self.span.start, 'Int64')}")
            conditions.append(f"{time} < {self.bind(self.span.end, 'Int64')}")
        source, columns = family.table.readable, columns_of(family, filters, using)
        if not columns.isdisjoint(VISIT_FACTS):
            source = with_visit_facts(family.table, columns, self._needed_visits(family, filters, days))
        return f"{source} WHERE {' AND '.join(conditions)}"

    def days(self, only: Sequence[date] = (), earlier: int = 0, later: int = 0) -> str:
        """The condition for the project's visible rows on the period's days, and on so many days around."""
        first = min(only, default=self.span.first_day) - timedelta(earlier)
        last = max(only, default=self.span.last_day) + timedelta(later)
        parts = [
            f"project = {self.bind(self.project.pk, 'UInt32')}",
            f"day BETWEEN {self.bind(first, 'Date')} AND {self.bind(last, 'Date')}",
        ]
        if only and not (earlier or later) and len(only) <= (last - first).days:
            parts.append(f"day IN {self.bind(sorted(only), 'Array(Date)')}")
        if self._hidden:
            parts.append(f"origin NOT IN {self.bind(self._hidden, 'Array(UInt32)')}")
        return " AND ".join(parts)

    def sample(self, share: float) -> str:
        """The condition for about this part of the visitors, with all their visits.

        Ids are random and sort the tables, so a range of them is both a fair sample and a short read.
        """
        first_beyond = int(share * 2 ** (64 - VISIT_NUMBER_BITS)) << VISIT_NUMBER_BITS
        return f"visit < {self.bind(first_beyond, 'UInt64')}" if share < 1 else "true"

    def conditions(self, family: Family, filters: Sequence[Filter], using: Sequence[str] = ()) -> list[str]:
        narrowing = [family.column("custom")] if _of_custom_events(filters, using) else []
        return [*narrowing, *(self._filter(family, one) for one in filters)]

    def action(self, one: Filter) -> str:
        """The condition that an action meets a filter, as a goal or a funnel's step does."""
        return f"({' AND '.join(self.conditions(TRAFFIC, [one]))})"

    def dimension(self, family: Family, name: str) -> str:
        dimension = dimensions.find(name)
        if family.group not in dimension.groups:
            raise InvalidQuery(f"There is no dimension {name} for {family.group}.")
        column, unit = family.column(dimension.column), dimension.time_unit
        if unit in SECONDS:
            second = f"intDiv({column}, 1000)"
            offset = f"timezoneOffset(toDateTime({second}, {self.bind(self.span.zone, 'String')}))"
            return f"({second} - ({second} + {offset}) % {SECONDS[unit]})"
        if unit:
            return _DATE_BUCKETS[unit]
        if name.startswith(PROP_PREFIX):
            return f"{column}[{self.bind(name.removeprefix(PROP_PREFIX), 'String')}]"
        if name == "party":
            own = self.bind([*self.project.domains, *self.project.first_party_hosts], "Array(String)")
            return f"if(arrayExists(own -> endsWith(concat('.', host), concat('.', own)), {own}), 'first', 'third')"
        return column

    @cached_property
    def _hidden(self) -> list[int]:
        return hidden_origins([self.project.pk])

    def _needed_visits(self, family: Family, filters: Sequence[Filter], days: Sequence[date]) -> str:
        """A condition on actions that leaves out visits of which no row can match, since finding facts is slow."""
        known = [one for one in filters if columns_of(family, [one]).isdisjoint(VISIT_FACTS)]
        if not known or columns_of(family, known) <= OF_VISITS:
            return " AND ".join([self.days(days), *self.conditions(family, known)])
        return f"{self.days(days)} AND visit IN (SELECT visit FROM {self.rows(family, known, days=days)})"

    def _filter(self, family: Family, one: Filter) -> str:
        if isinstance(one, Match):
            return self._match(family, one)
        # Only actions, vitals and engagement are sure to be dated on their visit's day.
        days = self.days() if family.group in ("traffic", "vitals") else self.days(earlier=2, later=2)
        actions = with_visit_facts(ACTIONS, columns_of(TRAFFIC, [one.match]), days)
        visits = f"(SELECT visit FROM {actions} WHERE {days} AND {self.action(one.match)})"
        return f"(visit != 0 AND visit NOT IN {visits})" if one.negated else f"visit IN {visits}"

    def _match(self, family: Family, match: Match) -> str:
        dimension, value = dimensions.find(match.dimension), self.dimension(family, match.dimension)
        is_unknown = f"{value} IS NULL" if dimension.unknown is None else f"{value} = {dimension.unknown!r}"
        known = [one for one in match.values if one is not None and one != dimension.unknown]
        if match.operator in ("is", "is_not"):
            options = [self._among(value, known, "UInt32" if dimension.numeric else "String")] if known else []
            options += [is_unknown] * (None in match.values)
            test = " OR ".join(options) or "false"
        else:
            text = f"toString({value})" if dimension.numeric else value
            test = " OR ".join(self._like(text, match.operator, str(one)) for one in match.values)
            # Left out where no pattern can match what stands for unknown: it costs a third of the filter.
            if dimension.numeric or not all(str(one).strip("*") for one in match.values):
                test = f"NOT ({is_unknown}) AND ({test})"
        test = f"ifNull({test}, false)" if dimension.unknown is None else f"({test})"
        return f"NOT {test}" if match.operator in ("is_not", "not_contains") else test

    def _among(self, column: str, values: Sequence[Value], kind: str) -> str:
        if len(values) == 1:
            return f"{column} = {self.bind(values[0], kind)}"
        return f"{column} IN {self.bind(values, f'Array({kind})')}"

    def _like(self, text: str, operator: str, value: str) -> str:
        literal = value.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
        if operator == "matches":
            return f"{text} LIKE {self.bind(literal.replace('*', '%'), 'String')}"
        return f"{text} ILIKE {self.bind(f'%{literal}%', 'String')}"


def columns_of(family: Family, filters: Sequence[Filter], using: Sequence[str] = ()) -> frozenset[str]:
    """The columns that grouping by some dimensions and filtering would read; `visit` stands for a did filter."""
    columns = {dimensions.find(name).column for name in _named(filters, using)}
    columns |= {"visit" for one in filters if isinstance(one, Did)}
    if _of_custom_events(filters, using):
        columns.add("custom")
    return frozenset(map(family.column, columns))


def shown(name: str, stored: Any) -> Any:
    """A dimension's value as users see it: None where it is unknown."""
    return None if stored == dimensions.find(name).unknown else stored


def _named(filters: Sequence[Filter], using: Sequence[str]) -> Iterable[str]:
    return (*using, *(one.dimension for one in filters if isinstance(one, Match)))


def _of_custom_events(filters: Sequence[Filter], using: Sequence[str]) -> bool:
    return any(dimensions.find(name).of_custom_events for name in _named(filters, using))
