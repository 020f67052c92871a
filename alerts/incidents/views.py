import json
from datetime import datetime
from typing import Any

from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from alerts.charts import Chart
from alerts.incidents.findings import extent
from alerts.models import Incident
from alerts.pages import show, viewing
from raah.errors import RaahError
from raah.projects.models import Project
from raah.stats.query import Period, Row
from raah.stats.visits import describe, parse_id

PLACES = {"country", "region", "city", "isp"}


@viewing
def incidents(request: HttpRequest, project: Project) -> HttpResponse:
    ordered = project.incidents.defer("evidence").order_by(F("ended_at").desc(nulls_first=True), "-pk")
    return show(request, project, "incidents/list", listed=Paginator(ordered, 50).get_page(request.GET.get("page")))


@viewing
def incident(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    found, now = get_object_or_404(project.incidents, pk=pk), timezone.now()
    evidence, causes = found.evidence, found.evidence.get("causes", [])
    return show(
        request,
        project,
        "incidents/detail",
        incident=found,
        chart=_chart(found, now),
        shows_places=any(PLACES & cause["segment"].keys() for cause in causes),
        explanation=(evidence.get("explanation") or "").split("\n")[0],
        causes=causes,
        examples=_examples(found, now),
        links=_links(found, now),
        notices=found.notices.filter(removed=False).select_related("page").prefetch_related("updates"),
        deliveries=found.deliveries.select_related("channel").order_by("pk"),
        **{name: [_dated(one) for one in evidence.get(name, [])] for name in ("releases", "errors", "checks")},
    )


def _dated(entry: dict[str, Any]) -> dict[str, Any]:
    return entry | {"at": datetime.fromisoformat(entry["at"])}


def _examples(found: Incident, now: datetime) -> dict[str, Row | None]:
    """Without those that have been erased since. While ClickHouse is away, only their ids are known."""
    ids = found.evidence.get("visits", {}).get("examples", []) if found.project.privacy.visit_timelines else []
    try:
        rows = describe(found.project, [parse_id(id) for id in ids], Period(*extent(found, now))) if ids else []
    except RaahError:
        return dict.fromkeys(ids)
    return {row["id"]: row for row in rows}


def _chart(found: Incident, now: datetime) -> Chart | None:
    if not (kept := found.evidence.get("chart")):
        return None
    points = [(datetime.fromisoformat(at), value) for at, value in kept["points"]]
    limits = [limit] if (limit := found.details.get("threshold")) else []
    return Chart(kept["label"], kept["unit"], points, limits, [(found.started_at, found.ended_at or now)])


def _links(found: Incident, now: datetime) -> dict[str, str]:
    """To the live pages, for the incident's time and filters."""

    def link(name: str, filters: list[Any], query: dict[str, Any]) -> str:
        query = {**query, "filter": [json.dumps(one) for one in filters]}
        return reverse(name, kwargs={"project_id": found.project.public_id}, query=query)

    period = dict(zip(("from", "to"), (at.isoformat() for at in extent(found, now)), strict=True))
    links = {}
    if explained := found.evidence.get("explained"):
        links["explain"] = link("explain", found.details["filters"], {"metric": found.details["metric"], **explained})
    if (visits := found.evidence.get("visits")) and found.project.privacy.visit_timelines:
        links["visits"] = link("visits", visits["filters"], period | visits["having"])
    return links
