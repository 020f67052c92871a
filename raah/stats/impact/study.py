"""The visits that are studied for one goal, and the things that they may have met."""

from collections.abc import Sequence
from functools import cached_property

from raah.projects.models import Project
from raah.stats import dimensions, engine
from raah.stats.families import ENTRIES, MAIN_THREAD
from raah.stats.impact.findings import Kind, Suspect
from raah.stats.query import Did, Filter, InvalidQuery, Match, Operator, Period, Query, Row
from raah.stats.scope import Scope
from raah.store.measures import FAILED
from raah.store.table import Table
from raah.store.tables import ACTIONS, BLOCKING, ERRORS, REQUESTS, VIEWS, VISIT_COLUMNS

VITALS: tuple[Kind, ...] = ("lcp", "inp", "cls")
SLOW_CALL_MS = 1000
BLOCKING_MS = 100
BAD_CALL = f"ifNull(duration > {SLOW_CALL_MS} OR {FAILED}, false)"
MAX_ERRORS, MAX_ENDPOINTS, MAX_SCRIPTS = 30, 20, 15
# Beyond this many rows, a random part of the visitors stands for all of them.
MAX_ROWS = 3_000_000
_SAMPLE_STEPS = 1024
_MAX_COMMON_PAGES, _MIN_VIEWS, _MIN_PART_OF_TOP = 200, 50, 0.01
_OPPOSITES: dict[Operator, Operator] = {"is_not": "is", "not_contains": "contains"}


class Study:
    def __init__(self, project: Project, period: Period, goal: Filter, filters: Sequence[Filter]) -> None:
        self.project, self.period = project, period
        self.scope = Scope(project, period)
        self.goal = _action(goal)
        self.filters = [_of_visits(one) for one in filters]

    @cached_property
    def converts(self) -> str:
        """The condition that an action meets the goal."""
        return self.scope.action(self.goal)

    @property
    def actions(self) -> str:
        """What follows FROM to read the actions of the visits that began in the period."""
        return f"{self.scope.rows(ENTRIES, self.filters)} AND {self._in_sample}"

    def rows(self, table: Table) -> str:
        return f"{table.readable} WHERE {self.scope.days()} AND visit != 0 AND {self._in_sample}"

    def query(self, metrics: Sequence[str], by: Sequence[str] = (), *more: Filter) -> list[Row]:
        return engine.run(Query(self.project, self.period, metrics, by, [*self.filters, *more])).rows

    def totals(self) -> tuple[int, int]:
        """The visits, and those that converted."""
        return self.query(["entries"])[0]["entries"], self.query(["visits"], (), self.goal)[0]["visits"]

    @cached_property
    def sampled(self) -> float:
        """The part of the visitors that is read."""
        tables = (ACTIONS, VIEWS, REQUESTS, BLOCKING, ERRORS)
        counts = " + ".join(f"(SELECT count() FROM {table.name} WHERE {self.scope.days()})" for table in tables)
        rows = float(self.scope.fetch(f"SELECT {counts}")[0][0])
        if rows > MAX_ROWS and self.filters:
            matching, every = self.scope.fetch(
                f"SELECT (SELECT count() FROM {self.scope.rows(ENTRIES, self.filters)} AND entry), "
                f"(SELECT count() FROM {self.scope.rows(ENTRIES)} AND entry)"
            )[0]
            rows *= matching / max(every, 1)
        return max(1, int(_SAMPLE_STEPS * MAX_ROWS / max(rows, MAX_ROWS))) / _SAMPLE_STEPS

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The vitals, and of each other kind those that the most visits met."""
        third_party = f"{self.scope.dimension(MAIN_THREAD, 'party')} = 'third'"
        sources = (
            ("endpoint", "endpoint", REQUESTS, f"kind = 'api' AND {BAD_CALL}", MAX_ENDPOINTS),
            ("error", "error_group", ERRORS, "true", MAX_ERRORS),
            ("script", "host", BLOCKING, f"blocked >= {BLOCKING_MS} AND {third_party}", MAX_SCRIPTS),
        )
        selects = (
            f"(SELECT '{kind}', toString({column}) FROM {self.rows(table)} AND {self.chosen} AND {condition} "
            f"GROUP BY {column} ORDER BY uniqExact(visit) DESC, {column} LIMIT {limit})"
            for kind, column, table, condition, limit in sources
        )
        return [*map(Suspect, VITALS), *sorted(map(Suspect._make, self.scope.fetch(" UNION ALL ".join(selects))))]

    @cached_property
    def common_pages(self) -> list[str]:
        """Those with enough views to be compared with themselves. The others go by their route."""
        rows = engine.run(Query(self.project, self.period, ["pageviews"], ["page"], limit=_MAX_COMMON_PAGES)).rows
        least = max(_MIN_VIEWS / self.sampled, _MIN_PART_OF_TOP * sum(row["pageviews"] for row in rows))
        return [row["page"] for row in rows if row["page"] and row["pageviews"] >= least]

    @property
    def chosen(self) -> str:
        """Narrows another table by those filters that its rows repeat, which only saves work."""
        own = [one for one in self.filters if isinstance(one, Match) and one.dimension in VISIT_COLUMNS]
        return " AND ".join(self.scope.conditions(ENTRIES, own)) or "true"

    @property
    def _in_sample(self) -> str:
        return self.scope.sample(self.sampled)


def _action(goal: Filter) -> Match:
    if isinstance(goal, Did) and not goal.negated:
        goal = goal.match
    if isinstance(goal, Did) or goal.dimension in (*VISIT_COLUMNS, "exit_page"):
        raise InvalidQuery('goal must pick an action, as in ["event", "is", ["Buy"]] or ["page", "is", ["/thanks"]].')
    _check(goal)
    return goal


def _of_visits(one: Filter) -> Filter:
    """A filter for a page or an event selects the visits that had it."""
    if isinstance(one, Did) or one.dimension in (*VISIT_COLUMNS, "exit_page"):
        return one
    _check(one)
    opposite = _OPPOSITES.get(one.operator)
    return Did(Match(one.dimension, opposite, one.values), negated=True) if opposite else Did(one)


def _check(match: Match) -> None:
    if "traffic" not in dimensions.find(match.dimension).groups:
        raise InvalidQuery(f"Impact looks at visits, which have no dimension {match.dimension}.")
