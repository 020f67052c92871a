"""Incidents and maintenance as a status page tells them to its readers and subscribers."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from alerts.delivery import outbox
from alerts.models import Incident, Notice, StatusPage
from alerts.models.status import Stage
from alerts.status.snapshot import Window

# By whether a rule, rather than a monitor, is behind it. No error or figure is quoted: the owner published neither.
TITLES = {False: "{} is down", True: "{} is degraded"}
OPENINGS = {False: "Automatic checks of {} are failing.", True: "Some visitors are having problems with {}."}


@transaction.atomic
def post_update(notice: Notice, status: str, body: str, at: datetime | None = None) -> None:
    at = at or timezone.now()
    notice.updates.create(status=status, body=body, created_at=at)
    notice.resolved_at = (notice.resolved_at or at) if status == Stage.RESOLVED else None
    notice.save(update_fields=["resolved_at"])
    _tell(notice.page, f"{Stage(status).label}: {notice.title}", body)


def follow_incidents(page: StatusPage) -> None:
    """Opens a notice for each component that is failing, and resolves those whose cause has ended."""
    if page.automatic_incidents:
        _open_notices(page)
    ended = page.notices.filter(resolved_at=None, removed=False, source__ended_at__isnull=False)
    for notice in ended.select_related("source"):
        assert notice.source
        if notice.updates.filter(status=Stage.RESOLVED).exists():
            continue  # the owner has opened it again
        watch = notice.source.watch
        recovered = watch and not watch.paused
        body = "It is working normally again." if recovered else "This is no longer monitored."
        post_update(notice, Stage.RESOLVED, body, notice.source.ended_at)


def _open_notices(page: StatusPage) -> None:
    shown = Q(monitor__components__page=page, kind=Incident.Kind.MONITOR) | Q(rule__components__page=page)
    # One that began and ended since the last rendering is told too.
    unseen = Q(ended_at=None) | Q(ended_at__gte=page.rendered_at or timezone.now())
    for incident in page.project.incidents.filter(shown, unseen).exclude(notices__page=page).distinct():
        component = page.components.filter(monitor=incident.monitor_id, rule=incident.rule_id)[0]
        is_rule = incident.rule_id is not None
        notice = page.notices.create(
            source=incident,
            title=TITLES[is_rule].format(component),
            impact=Notice.Impact.MINOR if is_rule else Notice.Impact.MAJOR,
            started_at=incident.started_at,
        )
        notice.components.add(component)
        post_update(notice, Stage.INVESTIGATING, OPENINGS[is_rule].format(component), incident.started_at)


def announce_maintenance(page: StatusPage, windows: list[Window]) -> None:
    announced, zone = set(page.announced_maintenance.values_list("pk", flat=True)), ZoneInfo(page.project.timezone)
    for window in windows:
        if window.id not in announced:
            page.announced_maintenance.add(window.id)
            start, end = (f"{at.astimezone(zone):%Y-%m-%d %H:%M %Z}" for at in (window.start, window.end))
            names = ", ".join(part.name for part in window.parts)
            text = f"From {start} until {end}.\nIt affects: {names}.\n\n{window.description}"
            _tell(page, f"Planned maintenance: {window.title}", text.strip())


def _tell(page: StatusPage, subject: str, text: str) -> None:
    if page.published and page.takes_subscribers:
        confirmed = page.subscribers.exclude(confirmed_at=None)
        outbox.to_subscribers(page.project, confirmed, f"[{page.title}] {subject}", f"{text}\n\n{page.url}")
