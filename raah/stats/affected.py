from collections.abc import Sequence

from raah.projects.models import Project
from raah.stats.query import Filter, Period
from raah.stats.scope import Scope
from raah.stats.visits import Having


def count_visits(project: Project, period: Period, filters: Sequence[Filter], having: Having) -> int:
    """How many visits have a row that meets the filters and `having`."""
    scope = Scope(project, period)
    rows = f"{scope.rows(having.family, filters)} AND visit != 0 AND {having.condition(scope)}"
    return int(scope.fetch(f"SELECT uniqExact(day, visit) FROM {rows}")[0][0])
