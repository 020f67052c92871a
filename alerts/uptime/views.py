from datetime import datetime, timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Avg, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from alerts.addresses import without_password
from alerts.availability import stretches_of, tallies
from alerts.charts import Chart
from alerts.models import Maintenance, Monitor
from alerts.pages import action, bound, editing_page, form_page, go, show, viewing
from alerts.status.publishing import publish_soon
from alerts.status.snapshot import day_bounds
from alerts.uptime.forms import CheckForm, HeartbeatForm, MaintenanceForm
from alerts.uptime.heartbeats import beat_url
from alerts.uptime.maintenance import occurrence
from alerts.uptime.timings import KEPT, response_times, slot_of
from raah.projects.access import ProjectRequest
from raah.projects.models import Project

PHASES = {"dns": "DNS", "tcp": "TCP", "tls": "TLS", "ttfb": "Waiting", "download": "Download"}
PERIODS = {"24 hours": 1, "7 days": 7, "30 days": 30, "90 days": 90}
PAGE_SIZE = 50


def _hours(now: datetime) -> list[datetime]:
    hour = timezone.localtime(now).replace(minute=0, second=0, microsecond=0).astimezone(now.tzinfo)
    return [*(hour - timedelta(hours=ago) for ago in reversed(range(24))), now]


@viewing
def monitors(request: HttpRequest, project: Project) -> HttpResponse:
    ordered = project.monitors.order_by(F("failing_since").desc(nulls_last=True), "name", "pk")
    listed, now = Paginator(ordered, PAGE_SIZE).get_page(request.GET.get("page")), timezone.now()
    month = [now - timedelta(30), now]
    rows = [
        (monitor, tallies(found, _hours(now)), tallies(found, month)[0])
        for monitor, found in stretches_of(list(listed), *month).items()
    ]
    return show(request, project, "uptime/list", rows=rows, listed=listed)


@viewing
def monitor(request: ProjectRequest, project: Project, pk: int) -> HttpResponse:
    found, now = get_object_or_404(project.monitors, pk=pk), timezone.now()
    stretches = stretches_of([found], now - timedelta(90), now)[found]
    recent = found.checks.filter(slot__gt=slot_of(now - KEPT))
    means = recent.filter(error="").aggregate(**{f"mean_{name}": Avg(name) for name in PHASES})
    points = response_times([found], now).get(found.pk)
    return show(
        request,
        project,
        "uptime/detail",
        monitor=found,
        address=without_password(found.url),
        beat_url=found.is_heartbeat and request.access.can_edit and beat_url(found),
        uptimes={name: tallies(stretches, [now - timedelta(days), now])[0] for name, days in PERIODS.items()},
        hours=tallies(stretches, _hours(now)),
        days=tallies(stretches, day_bounds(project.timezone, now)),
        chart=points and Chart("Response time", "ms", points),
        phases={label: means[f"mean_{name}"] for name, label in PHASES.items()},
        checks=recent.order_by("-slot", "-at")[:10],
        incidents=found.incidents.defer("evidence")[:20],
    )


@editing_page
def edit(request: HttpRequest, project: Project, pk: int | None = None) -> HttpResponse:
    if pk is not None:
        found = get_object_or_404(project.monitors, pk=pk)
    elif request.GET.get("kind") == Monitor.Kind.HEARTBEAT:
        found = Monitor(project=project, kind=Monitor.Kind.HEARTBEAT, interval_seconds=3600)
    else:
        found = Monitor(project=project)
    form = (HeartbeatForm if found.is_heartbeat else CheckForm)(instance=found, **bound(request))
    return form_page(request, project, form, "uptime/form", lambda saved: go("monitor", project, saved.pk))


@viewing
def windows(request: HttpRequest, project: Project) -> HttpResponse:
    now, found = timezone.now(), project.maintenance.prefetch_related("monitors", "rules")[:200]
    return show(request, project, "uptime/windows", windows=[(one, *occurrence(one, now)) for one in found], now=now)


@editing_page
def edit_window(request: HttpRequest, project: Project, pk: int | None = None) -> HttpResponse:
    found = get_object_or_404(project.maintenance, pk=pk) if pk is not None else Maintenance(project=project)
    form = MaintenanceForm(instance=found, **bound(request))
    return form_page(request, project, form, "uptime/window_form", lambda _: go("maintenance", project))


@action
def delete_window(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(project.maintenance, pk=pk)
    found.delete()
    publish_soon(project.status_pages.values_list("pk", flat=True))
    messages.success(request, f"“{found}” was deleted.")
    return go("maintenance", project)
