"""Who is on a site now."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from raah.projects.models import Project
from raah.stats.families import TRAFFIC
from raah.stats.query import Filter, Period, Row
from raah.stats.scope import Scope
from raah.store.tables import VISITOR

PRESENT_FOR = timedelta(minutes=5)


def present(now: datetime) -> Period:
    """The time in which an action makes its visitor count as on the site."""
    return Period(now - PRESENT_FOR, now + timedelta(minutes=1))


def current_pages(project: Project, now: datetime, filters: Sequence[Filter] = (), limit: int = 1000) -> list[Row]:
    """Each present visitor counts once, on the page of their latest action."""
    scope = Scope(project, present(now))
    found = scope.fetch(f"""
        SELECT latest, count() FROM (
            SELECT argMax(page, (time, position)) AS latest FROM {scope.rows(TRAFFIC, filters)} GROUP BY {VISITOR}
        ) GROUP BY latest ORDER BY 2 DESC, 1 LIMIT {scope.bind(limit, "UInt32")}""")
    return [{"page": page, "visitors": visitors} for page, visitors in found]
