"""A group's record quotes one of its errors, so it must follow an erasure."""

from collections.abc import Mapping
from datetime import date
from itertools import count

from raah.projects.models import Project
from raah.stats import engine
from raah.stats.catalog import MAX_ROWS
from raah.stats.error_groups import sightings
from raah.stats.parse import EARLIEST, LATEST
from raah.stats.query import Period, Query
from raah.stats.rows import raw_days
from raah.store.tables import ERRORS

_GROUPS_AT_ONCE = 200


def errors_by_group(project: Project, first: date = EARLIEST, last: date = LATEST) -> dict[str, int]:
    found: dict[str, int] = {}
    for offset in count(0, MAX_ROWS):
        query = Query(project, Period(first, last), ["errors"], ["error_group"], limit=MAX_ROWS, offset=offset)
        rows = engine.run(query).rows
        found |= {row["error_group"]: row["errors"] for row in rows}
        if len(rows) < MAX_ROWS:
            break
    return found


def follow_erasure(project: Project, first: date, last: date, before: Mapping[str, int]) -> None:
    """Of the groups that had more errors on these days `before`, drops the empty ones and retitles the others."""
    after = errors_by_group(project, first, last)
    shrunk = [key for key, errors in before.items() if after.get(key, 0) < errors]
    living = errors_by_group(project) if shrunk else {}
    for start in range(0, len(shrunk), _GROUPS_AT_ONCE):
        keys = shrunk[start : start + _GROUPS_AT_ONCE]
        project.error_groups.filter(key__in=[key for key in keys if key not in living]).delete()
        seen = sorted(sightings(project, raw_days(project, ERRORS), keys), key=lambda one: one.last)
        messages = {one.group: one.message for one in seen}
        for key in keys:
            project.error_groups.filter(key=key).update(message=messages.get(key, ""))
