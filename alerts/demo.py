"""Something to see on the demo's alert, uptime and status pages. Its monitors are paused, so nothing is called."""

from datetime import datetime, timedelta
from random import Random

from django.utils import timezone

from alerts.availability import health_of
from alerts.incidents import evidence
from alerts.incidents.lifecycle import close_incident, open_incident
from alerts.models import Check, Incident, Monitor, Rule, StatusPage
from alerts.models.status import Stage
from alerts.rules import presets
from alerts.rules.evaluation import details
from alerts.rules.replay import replay, series
from alerts.rules.verdicts import judge
from alerts.status import notices
from alerts.status.components import set_components
from alerts.status.publishing import publish
from alerts.uptime.timings import slot_of
from raah.jobs.following import follow
from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.projects.models import Project

HISTORY = timedelta(days=90)
# Each monitor's host, its usual response time in ms, and its outages as days ago and minutes.
MONITORS = {"Website": ("", 120, [(31, 7)]), "API": ("api.", 210, [(8, 34), (44, 3)])}


def fill(project: Project) -> None:
    """It reads the stored traffic, so it runs as a job in whichever process holds the store."""
    follow(Job.objects.create(kind="demo_alerts", project=project), "Adding alerts")


@handles("demo_alerts")
def furnish(job: Job) -> None:
    assert job.project
    project, now = job.project, timezone.now()
    for earlier_try in (project.status_pages, project.incidents, project.maintenance, project.rules, project.monitors):
        earlier_try.all().delete()
    slug = "demo" if not StatusPage.objects.filter(slug="demo").exists() else f"demo-{project.pk}"
    about = "A demonstration. Its monitors are paused, and their history is made up."
    page = project.status_pages.create(slug=slug, title=project.name, description=about)
    # The shop is small, so its window is long.
    rule = project.rules.create(
        name="The cart is slow",
        metric="duration_p90",
        filters=[["endpoint", "contains", ["/cart"]]],
        above=1200,
        window_minutes=180,
        evaluations_to_clear=240,
    )
    presets.add(["api_errors", "lcp", "new_error"], [project])
    monitors = {name: _monitor(project, name, host, ms, now) for name, (host, ms, _) in MONITORS.items()}
    set_components(page, {**dict.fromkeys(monitors.values(), ""), rule: "Shopping experience"})
    for name, (*_, outages) in MONITORS.items():
        starts = [(now - timedelta(days, hours=3), timedelta(minutes=minutes)) for days, minutes in outages]
        _relive(page, monitors[name], sorted((start, start + length) for start, length in starts), now)
    _relive(page, rule, replay(rule, now).firings, now)
    project.monitors.update(paused=True)
    start = (now + timedelta(days=4)).replace(hour=2, minute=0, second=0, microsecond=0)
    project.maintenance.create(
        title="Database upgrade",
        description="Orders cannot be placed for a few minutes.",
        starts_at=start,
        ends_at=start + timedelta(hours=1),
        published=True,
    ).monitors.add(monitors["API"])
    for notice in page.notices.filter(source__rule=rule):
        notice.updates.filter(status=Stage.RESOLVED).update(body="The slow network path has been repaired.")
    publish(page.pk)


def _monitor(project: Project, name: str, host: str, ms: float, now: datetime) -> Monitor:
    monitor = project.monitors.create(name=name, url=f"https://{host}{project.domains[0]}/", interval_seconds=300)
    random, checks = Random(name), []
    shares = {"dns": 0.06, "tcp": 0.1, "tls": 0.2, "ttfb": 0.58, "download": 0.06}
    for at in (now - timedelta(minutes=5 * step) for step in range(288)):
        phases = {phase: ms * share * random.lognormvariate(0, 0.3) for phase, share in shares.items()}
        checks.append(
            Check(monitor=monitor, at=at, slot=slot_of(at), status=200, duration=sum(phases.values()), **phases)
        )
    Check.objects.bulk_create(checks)
    return monitor


def _relive(page: StatusPage, watch: Monitor | Rule, failures: list[tuple[datetime, datetime]], now: datetime) -> None:
    """Takes each failure through the steps of a live one, so that an alert's evidence is really found."""
    kind, well_since = Incident.Kind.ALERT if isinstance(watch, Rule) else Incident.Kind.MONITOR, now - HISTORY
    for start, end in failures:
        watch.spans.create(health=health_of(False, False), start=well_since, end=start)
        watch.spans.create(health=health_of(True, False), start=start, end=(well_since := end))
        incident = open_incident(watch, kind, start, _told(watch, start, "HTTP 502, not 200-299."))
        notices.follow_incidents(page)
        close_incident(watch, kind, end, _told(watch, end, "It is up again."))
        notices.follow_incidents(page)
        for _ in ("causes", "the rest"):
            incident.refresh_from_db()
            evidence.record([evidence.gather(incident, now)])
    watch.spans.create(health=health_of(False, False), start=well_since, end=now)


def _told(watch: Monitor | Rule, at: datetime, otherwise: str) -> dict[str, object]:
    if isinstance(watch, Monitor):
        return {"summary": otherwise}
    return details(watch, judge(watch, [*series(watch, at - watch.window, at).values()][-1], []))
