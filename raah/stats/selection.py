"""The rows that an erasure takes: those that match in its period, and all other rows of their visits.

An action holds what it changed about its visit, so a visit that lost only some of them would give wrong figures.
"""

from collections.abc import Sequence
from datetime import date, timedelta

from raah.projects.models import Project
from raah.stats import dimensions
from raah.stats.families import FAULTS, MAIN_THREAD, NETWORK, TRAFFIC, VITAL_FAMILIES
from raah.stats.query import Did, Filter, InvalidQuery, Match, Period
from raah.stats.scope import Scope, columns_of
from raah.store.connection import select
from raah.store.table import Table
from raah.store.tables import ACTIONS, EVENT_TABLES, VIEWS, VISIT_COLUMNS, VISIT_FACTS

# A page that stays open reports for 24 hours, which a short day spreads over two more dates.
STRAGGLING = timedelta(days=2)


class Selection:
    def __init__(self, project: Project, first: date, last: date, filters: Sequence[Filter]) -> None:
        self.project, self.first, self.last, self.filters = project, first, last, filters
        self.reach = last + STRAGGLING
        self._scope = Scope(project, Period(first, last))
        self.parameters = self._scope.parameters
        named = [dimensions.find(one.dimension) for one in filters if isinstance(one, Match)]
        every = (TRAFFIC, *VITAL_FAMILIES.values(), NETWORK, MAIN_THREAD, FAULTS)
        self._families = [family for family in every if all(family.group in one.groups for one in named)]
        if not self._families:
            raise InvalidQuery(f"No kind of event has all of {', '.join(one.name for one in named)}.")
        # Every row of a visit then matches, or none does.
        self._by_visit = columns_of(self._families[0], filters) <= VISIT_COLUMNS.keys()

    def rows_by_day(self) -> dict[Table, dict[date, int]]:
        every = " UNION ALL ".join(
            f"SELECT {place} AS place, day, visit, {' OR '.join(self.conditions(table)) or 'false'} AS matches "
            f"FROM {table.readable} WHERE {self._reached()}"
            for place, table in enumerate(EVENT_TABLES)
        )
        # One statement, so that the visits are found only once
        sql = f"SELECT place, day, count() FROM ({every}) WHERE matches OR visit IN ({self._visits()}) GROUP BY 1, 2"
        counts: dict[Table, dict[date, int]] = {table: {} for table in EVENT_TABLES}
        for place, day, rows in select(sql, self.parameters):
            counts[EVENT_TABLES[place]][day] = rows
        return counts

    def count_visits(self) -> int:
        return int(select(f"SELECT count() FROM ({self._visits()})", self.parameters)[0][0])

    def visits_to_name(self, most: int) -> list[int]:
        """The next visits that `conditions` alone would not wholly remove."""
        sql = self._visits()
        if self._by_visit:
            later = f"{self._reached()} AND day > {self._scope.bind(self.last, 'Date')}"
            stragglers = " UNION ALL ".join(f"SELECT visit FROM {table.name} WHERE {later}" for table in EVENT_TABLES)
            sql += f" AND visit IN ({stragglers})"
        return [row[0] for row in select(f"{sql} LIMIT {int(most)}", self.parameters)]

    def live_visits_and_views(self, since: date) -> tuple[set[int], set[int]]:
        """What the writer may still remember: recent live visits, and the views that have no visit."""
        recent = f"origin = 0 AND day >= {self._scope.bind(since, 'Date')}"
        visits = select(f"{self._visits()} AND {recent}", self.parameters)
        matching = " OR ".join(self.conditions(VIEWS)) or "false"
        views = select(f"SELECT view FROM {VIEWS.name} WHERE visit = 0 AND {recent} AND ({matching})", self.parameters)
        return {row[0] for row in visits}, {row[0] for row in views}

    def conditions(self, table: Table) -> list[str]:
        """Conditions for a table's matching rows that read nothing else. Apply them after `visits_to_name`."""
        if any(isinstance(one, Did) for one in self.filters):
            return []
        families = [
            family
            for family in self._families
            if family.table is table and columns_of(family, self.filters).isdisjoint(VISIT_FACTS)
        ]
        found = ([self._scope.days(), *self._scope.conditions(family, self.filters)] for family in families)
        return list(dict.fromkeys(f"({' AND '.join(parts)})" for parts in found))

    def _visits(self) -> str:
        """Only visits of the period: one of the day before loses just the matching rows that it sent after midnight."""
        sources = dict.fromkeys(self._scope.rows(family, self.filters) for family in self._families)
        matching = " UNION ALL ".join(f"SELECT visit FROM {source}" for source in sources)
        return f"SELECT DISTINCT visit FROM {ACTIONS.name} WHERE {self._scope.days()} AND visit IN ({matching})"

    def _reached(self) -> str:
        return self._scope.days([self.first + timedelta(days) for days in range((self.reach - self.first).days + 1)])
