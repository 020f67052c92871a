"""An error group as a table names it."""

from datetime import timedelta

from django.utils.html import format_html
from django.utils.safestring import SafeString

from dashboards.parts import Column, State
from raah.faults import groups
from raah.faults.models import ErrorGroup, Status
from raah.stats.query import Row

NEW_FOR = timedelta(days=7)


def add_groups(state: State, rows: list[Row]) -> None:
    """Gives rows by error_group their `group` and `title`."""
    found = groups.find(state.project, (row["error_group"] for row in rows))
    for row in rows:
        row["group"] = group = found.get(row["error_group"])
        row["title"] = group.title if group else row["error_group"]


def group_column(state: State, brief: bool = False) -> Column:
    def render(row: Row) -> SafeString:
        mark = badge(state, row["group"]) if row["group"] and not brief else ""
        return format_html('<span class="wrapped" title="{1}">{0} {1}</span>', mark, row["title"])

    def link(row: Row) -> str | None:
        return state.link("error_group", key=row["error_group"]) if row["group"] else None

    return Column("title", "Error", link=link, render=render, sortable=False)


def badge(state: State, group: ErrorGroup) -> str:
    if group.status != Status.OPEN:
        tone, label = ("good", "Resolved") if group.status == Status.RESOLVED else ("", "Ignored")
    elif group.has_returned:
        tone, label = "bad", "Returned"
    elif group.first_seen > state.now - NEW_FOR:
        tone, label = "warn", "New"
    else:
        return ""
    return format_html('<span class="badge {}">{}</span>', tone, label)
