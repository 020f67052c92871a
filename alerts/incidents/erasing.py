"""Incidents and their messages quote what visitors sent, so they must follow an erasure."""

from collections.abc import Collection, Mapping
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from alerts.channels.message import one_line
from alerts.incidents.findings import DAY, extent
from alerts.models import Incident
from raah.projects.models import Project

ERASED = "An erased error"
# The parts of the evidence that name pages, endpoints, releases and the like
QUOTING = ("causes", "explanation", "explained", "releases")


def follow_erasure(project: Project, days: Collection[date], error_groups: Collection[str]) -> None:
    """Call once the rows of `days` are gone, and the groups that had errors on them have their new titles."""
    left = {group.key: group.title[:200] for group in project.error_groups.iterator() if group.key in error_groups}
    titles = {key: left.get(key, ERASED) for key in error_groups}
    for key in list(project.incidents.exclude(kind=Incident.Kind.CERTIFICATE).values_list("pk", flat=True)):
        with transaction.atomic():
            for incident in project.incidents.select_for_update().filter(pk=key):
                _follow(incident, days, titles)


def _follow(incident: Incident, days: Collection[date], titles: Mapping[str, str]) -> None:
    evidence = incident.evidence
    named = [*incident.details.get("error_groups", []), *evidence.get("errors", [])]
    blamed = [cause["segment"].get("error_group") for cause in evidence.get("causes", [])]
    is_stale = _draws_on(incident, days) or any(key in titles for key in blamed)
    if not is_stale and not any(group["id"] in titles for group in named):
        return
    _retitle(incident.details, titles)
    for group in evidence.get("errors", []):
        group["title"] = titles.get(group["id"], group["title"])
    if is_stale:
        incident.evidence = {name: part for name, part in evidence.items() if name not in QUOTING}
    if is_stale or incident.evidence_due_at:
        incident.evidence_due_at = timezone.now()  # which also voids a gathering that is under way
    incident.save(update_fields=["details", "evidence", "evidence_due_at"])
    for delivery in incident.deliveries.filter(payload__has_key="data"):
        data = delivery.payload["data"]
        _retitle(data, titles)
        if is_stale and "causes" in data:
            data |= {"causes": [], "explanation": None}
        delivery.save(update_fields=["payload"])


def _draws_on(incident: Incident, days: Collection[date]) -> bool:
    start, end = extent(incident, timezone.now())
    periods = [(start - DAY, end)]
    if bounds := incident.evidence.get("explained"):
        periods.append((datetime.fromisoformat(bounds["baseline_from"]), datetime.fromisoformat(bounds["baseline_to"])))
    zone = ZoneInfo(incident.project.timezone)
    dates = [(first.astimezone(zone).date(), last.astimezone(zone).date()) for first, last in periods]
    return any(first <= day <= last for first, last in dates for day in days)


def _retitle(data: dict[str, Any], titles: Mapping[str, str]) -> None:
    """The summary of a rule on new errors has a line for each group."""
    lines = data["summary"].split("\n")
    for at, group in enumerate(data.get("error_groups", [])):
        old, group["title"] = group["title"], titles.get(group["id"], group["title"])
        if at < len(lines) and lines[at].endswith(f": {one_line(old)}"):
            lines[at] = lines[at].removesuffix(one_line(old)) + one_line(group["title"])
    data["summary"] = "\n".join(lines)
