"""All that a status page may show. Its files are made from this alone, so nothing unpublished can slip into one."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from alerts.availability import Tally, stretches_of, tallies
from alerts.charts import Chart
from alerts.models import Component, Monitor, Notice, Rule, StatusPage
from alerts.uptime.maintenance import in_maintenance, occurrence, unfinished
from alerts.uptime.timings import response_times
from raah.days import start_of

DAYS = 90
MOST_NOTICES = 200

# From best to worst, each with its words and its tone.
STATUSES = {
    "no_data": ("No data", "none"),
    "operational": ("Operational", "good"),
    "under_maintenance": ("Under maintenance", "info"),
    "degraded_performance": ("Degraded performance", "warn"),
    "partial_outage": ("Partial outage", "bad"),
    "major_outage": ("Major outage", "bad"),
}
INDICATORS = {
    "none": ("All Systems Operational", "good"),
    "maintenance": ("Service Under Maintenance", "info"),
    "minor": ("Degraded Performance", "warn"),
    "major": ("Partial System Outage", "bad"),
    "critical": ("Major Service Outage", "bad"),
}
_BY_IMPACT = {"minor": "degraded_performance", "major": "partial_outage", "critical": "major_outage"}
_BY_STATUS = {"under_maintenance": "maintenance", "degraded_performance": "minor", "partial_outage": "major"}


@dataclass(frozen=True)
class Part:
    id: int
    name: str
    status: str
    degrades: bool  # it is backed by what visitors see, not by a check
    days: list[Tally]
    total: Tally
    response_times: Chart | None

    @property
    def words(self) -> str:
        return STATUSES[self.status][0]

    @property
    def tone(self) -> str:
        return STATUSES[self.status][1]


@dataclass(frozen=True)
class Window:
    id: int
    title: str
    description: str
    start: datetime
    end: datetime
    is_running: bool
    parts: list[Part]
    created_at: datetime


@dataclass(frozen=True)
class Snapshot:
    page: StatusPage
    at: datetime
    parts: list[Part]
    notices: list[Notice]  # newest first, with their updates and components
    windows: list[Window]

    @property
    def open_notices(self) -> list[Notice]:
        return [notice for notice in self.notices if not notice.resolved_at]

    @property
    def indicator(self) -> str:
        statuses = [part.status for part in self.parts if part.status != "no_data"]
        outage = "critical" if set(statuses) == {"major_outage"} else "major"
        levels = [outage if status == "major_outage" else _BY_STATUS.get(status, "none") for status in statuses]
        levels += [notice.impact for notice in self.open_notices if not notice.source_id]
        return max(levels, key=list(INDICATORS).index, default="none")

    @property
    def headline(self) -> tuple[str, str]:
        if self.indicator == "none" and self.parts and all(part.status == "no_data" for part in self.parts):
            return "No Current Data", "none"
        return INDICATORS[self.indicator]


def take(page: StatusPage, now: datetime) -> Snapshot:
    components = list(page.components.select_related("monitor", "rule"))
    shown = page.notices.filter(removed=False).exclude(resolved_at__lt=now - timedelta(DAYS))
    shown = shown.prefetch_related("updates", "components")
    notices = [*shown.filter(resolved_at=None), *shown.exclude(resolved_at=None)[:MOST_NOTICES]]
    parts = _parts(page, components, [notice for notice in notices if not notice.resolved_at], now)
    return Snapshot(page, now, parts, notices, _windows(page, components, parts, now))


def day_bounds(zone: str, now: datetime) -> list[datetime]:
    today = now.astimezone(ZoneInfo(zone)).date()
    return [*(start_of(today - timedelta(ago), zone) for ago in reversed(range(DAYS))), now]


def _parts(page: StatusPage, components: list[Component], notices: list[Notice], now: datetime) -> list[Part]:
    bounds = day_bounds(page.project.timezone, now)
    stretches = stretches_of([component.watch for component in components], bounds[0], now)
    monitors = [component.monitor for component in components if component.monitor]
    times = response_times(monitors, now) if page.show_response_times else {}
    resting = in_maintenance("monitors", now), in_maintenance("rules", now)
    parts = []
    for component in components:
        watch, is_rule = component.watch, component.rule is not None
        told = [
            _BY_IMPACT.get(one.impact) for one in notices if not one.source_id and component in one.components.all()
        ]
        own = "under_maintenance" if watch.pk in resting[is_rule] else _status(watch, now)
        status = max([own, *filter(None, told)], key=list(STATUSES).index)
        points = None if is_rule else times.get(watch.pk)
        days, (total,) = tallies(stretches[watch], bounds), tallies(stretches[watch], [bounds[0], now])
        chart = Chart("Response time", "ms", points) if points else None
        parts.append(Part(component.pk, str(component), status, is_rule, days, total, chart))
    return parts


def _status(watch: Monitor | Rule, now: datetime) -> str:
    if watch.failing_since:
        return "degraded_performance" if isinstance(watch, Rule) else "major_outage"
    is_current = watch.health_until and watch.health_until > now - timedelta(minutes=2)
    return "operational" if is_current and watch.state in (Monitor.State.UP, Rule.State.OK) else "no_data"


def _windows(page: StatusPage, components: list[Component], parts: list[Part], now: datetime) -> list[Window]:
    windows = []
    for planned in unfinished(now).filter(project=page.project, published=True).prefetch_related("monitors", "rules"):
        covered = {*planned.monitors.all(), *planned.rules.all()}
        if affected := [part for part, one in zip(parts, components, strict=True) if one.watch in covered]:
            start, end = occurrence(planned, now)
            windows.append(
                Window(
                    planned.pk,
                    planned.title,
                    planned.description,
                    start,
                    end,
                    start <= now,
                    affected,
                    planned.created_at,
                )
            )
    return sorted(windows, key=lambda window: window.start)
