"""The system page: what /metrics holds, for people."""

from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version

from django.conf import settings
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dashboards.accounts.guards import admin_view
from raah import installation
from raah.jobs.models import Job
from raah.operations import readings
from raah.operations.readings import Group, Reading
from raah.stats.values import format_value

LAGGING_SECONDS = 60
_ROLES = {"writer": "no event is stored", "worker": "no alert, check or job runs", "beat": "no alert or check is due"}


@admin_view
def system(request: HttpRequest) -> HttpResponse:
    groups, processes = readings.take(), list(installation.live_processes())
    roles = {process.role for process in processes}
    problems = [
        *(f"{group.title}: {group.fault}" for group in groups if group.fault),
        *_worrying(groups),
        *(f"No {role} runs, so {loss}." for role, loss in _ROLES.items() if roles and not roles & {"all", role}),
        *(f"The {name} on {one.host} fails. Its log says why." for one in processes for name in one.failing),
    ]
    context = {
        "problems": problems,
        "groups": [(group, [line for one in group.readings for line in _lines(one)]) for group in groups],
        "processes": [(process, format_value(process.memory, "bytes")) for process in processes],
        "failed_jobs": Job.objects.filter(state=Job.State.FAILED).select_related("project").order_by("-pk")[:5],
        "parts": [
            "ClickHouse server" if settings.RAAH_CLICKHOUSE_URL else "embedded ClickHouse",
            "Redis buffer" if settings.RAAH_REDIS_URL else "embedded buffer",
            "PostgreSQL" if settings.RAAH_DATABASE_URL else "SQLite",
        ],
        "version": version("raah"),
        "has_metrics": bool(settings.RAAH_METRICS_TOKEN),
    }
    return render(request, "system/system.html", context)


def _worrying(groups: list[Group]) -> Iterator[str]:
    values = {one.name: one.values.get("", 0) for group in groups for one in group.readings}
    if (lag := values.get("buffer_lag_seconds", 0)) > LAGGING_SECONDS:
        yield f"The writers are {format_value(lag, 'seconds')} behind."
    if aside := values.get("set_aside_requests"):
        yield f"Requests that could not be stored are set aside: {aside:,.0f}. The log says why."
    if values.get("disk_free_bytes", 1e9) < 1e9:
        yield "The data folder’s disk has less than 1 GB free."


def _lines(reading: Reading) -> Iterator[tuple[str, str, bool]]:
    """Each is a name, a value, and whether it is a share of the line above."""
    if reading.kind == "histogram":
        yield from _histogram(reading)
        return
    yield reading.title, _shown(reading.name, sum(reading.values.values())), False
    for label, value in sorted(reading.values.items(), key=lambda item: -item[1]):
        if label and value:
            yield label.replace("_", " "), _shown(reading.name, value), True


def _histogram(reading: Reading) -> Iterator[tuple[str, str, bool]]:
    total = reading.values["+Inf"]
    yield reading.title, f"{total:,.0f}", False
    if total:
        for bound in ("0.1", "1.0", "10.0"):
            yield f"within {float(bound):g} s", format_value(100 * reading.values[bound] / total, "percent"), True
        yield "Mean time", format_value(1000 * reading.values["sum"] / total, "ms"), False


def _shown(name: str, value: float) -> str:
    if name.endswith("_timestamp_seconds"):
        return str(naturaltime(datetime.fromtimestamp(value, UTC))) if value else "never"
    unit = name.rpartition("_")[2]
    return format_value(value, unit) if unit in ("bytes", "seconds") else f"{value:,.0f}"
