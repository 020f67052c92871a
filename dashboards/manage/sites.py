"""Every site that a user may see, side by side."""

from dataclasses import asdict
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dashboards.accounts.guards import user_of, user_view
from dashboards.parts import Column, sparkline
from raah.hosts import display_host
from raah.projects.access import Role, projects_of, teams_of
from raah.projects.models import Project
from raah.stats.sites import site_summaries

PERIODS = ("30", "7", "90")
PAGE_SIZE = 50
COLUMNS = [
    Column.of("visitors", description="The sum of daily visitors."),
    Column.of("lcp_p75"),
    Column.of("inp_p75"),
    Column.of("cls_p75"),
    Column.of("errors"),
]


@user_view
def sites(request: HttpRequest) -> HttpResponse:
    user, query = user_of(request), request.GET
    days = query["days"] if query.get("days") in PERIODS else PERIODS[0]
    sort = query["sort"] if query.get("sort") in ["name", *(column.key for column in COLUMNS)] else "visitors"
    everything = list(projects_of(user))
    projects = [project for project in everything if _matches(project, query.get("q", ""), query.get("team", ""))]
    summaries = site_summaries(projects, int(days))
    if sort != "name":
        projects.sort(key=lambda project: _rank(getattr(summaries[project.pk], sort)))
    page = Paginator(projects, PAGE_SIZE).get_page(query.get("page"))
    context = {
        "has_sites": bool(everything),
        "page": page,
        "rows": [_row(project, asdict(summaries[project.pk])) for project in page],
        "columns": COLUMNS,
        "days": days,
        "periods": sorted(PERIODS, key=int),
        "sort": sort,
        "teams": teams_of(user),
        "may_add": user.is_admin or teams_of(user, Role.EDITOR).exists(),
    }
    return render(request, "manage/sites.html", context)


def _matches(project: Project, search: str, team: str) -> bool:
    if team and team != str(project.team_id):
        return False
    search = search.strip().casefold()
    return not search or search in " ".join([project.name, *map(display_host, project.domains)]).casefold()


def _rank(value: float | None) -> tuple[bool, float]:
    return value is None, -(value or 0)


def _row(project: Project, summary: dict[str, Any]) -> dict[str, Any]:
    trend = sparkline(summary["daily_visitors"], "Visitors on each day") if summary["visitors"] else ""
    return {"project": project, "trend": trend, "figures": [column.html(summary) for column in COLUMNS]}
