from datetime import timedelta

from django.utils import timezone

from alerts.delivery import outbox
from alerts.incidents import evidence
from alerts.incidents.lifecycle import open_incident
from alerts.models import Channel
from alerts.rules.evaluation import details
from alerts.rules.verdicts import Verdict
from alerts.status.components import set_components
from alerts.status.notices import post_update
from alerts.status.publishing import publish
from alerts.uptime.probe import Result
from alerts.uptime.results import record
from tests.access import Expect
from tests.access.world import markup


def expectations(world):
    project, now = world.project, timezone.now()
    channel = Channel.objects.create(team=world.team, name=markup("channel"), kind="slack", url="http://127.0.0.1:1/x")
    outbox.test_message(project, channel)
    rule = project.rules.create(
        name=markup("rule"), metric="errors", above=0, filters=[["release", "is", [markup("release")]]]
    )
    monitor = project.monitors.create(
        name=markup("monitor"), url=f"http://127.0.0.1:1/{markup('path')}", failures_to_alert=1
    )
    heartbeat = project.monitors.create(name=markup("heartbeat"), kind="heartbeat")
    for watch in (rule, monitor):
        watch.channels.add(channel)
    record([Result(monitor, now - timedelta(minutes=1), phases={"ttfb": 80}), Result(monitor, now, markup("fault"))])
    incident = open_incident(rule, "alert", now, details(rule, Verdict(True, 5, 5, 0)))
    for one in (incident, incident, outage := monitor.incidents.get()):
        evidence.record([evidence.gather(one, now)])
    window = project.maintenance.create(
        title=markup("window"),
        description=markup("plan"),
        starts_at=now + timedelta(1),
        ends_at=now + timedelta(2),
        published=True,
    )
    window.monitors.add(monitor)
    page = project.status_pages.create(
        slug="walk", title=markup("title"), description=markup("about"), domain="status.example.com"
    )
    set_components(page, {monitor: "", rule: markup("label")})
    notice = page.notices.create(title=markup("notice"))
    post_update(notice, "identified", markup("update"))
    publish(page.pk)
    token = {"token": page.subscribers.create(email="reader@example.org").token}

    def pages(audience, names, status=200, **arguments):
        return [Expect(f"alerts:{name}", audience, status=status, **arguments) for name in names.split()]

    collections = {"channels": channel, "alerts": rule, "monitors": monitor, "maintenance": window}
    collections |= {"status_pages": page, "incidents": incident}
    return [
        *pages("viewer", "rules channels monitors maintenance incidents status_pages"),
        *pages("editor", "new_rule new_monitor new_maintenance new_status_page"),
        *pages("editor", "new_monitor", query={"kind": "heartbeat"}),
        *pages("editor", "new_channel", kind="telegram"),
        *pages("editor", "replay add_presets", 405),
        *pages("viewer", "rule", pk=rule.pk),
        *pages("editor", "edit_rule", pk=rule.pk),
        *pages("editor", "control_rule", 405, pk=rule.pk),
        *pages("viewer", "channel", pk=channel.pk),
        *pages("editor", "edit_channel", pk=channel.pk),
        *pages("editor", "test_channel delete_channel", 405, pk=channel.pk),
        *pages("viewer", "monitor", pk=monitor.pk),
        *pages("viewer", "monitor", pk=heartbeat.pk),
        *pages("editor", "edit_monitor", pk=monitor.pk),
        *pages("editor", "control_monitor", 405, pk=monitor.pk),
        *pages("editor", "edit_maintenance", pk=window.pk),
        *pages("editor", "delete_maintenance", 405, pk=window.pk),
        *pages("viewer", "incident", pk=incident.pk),
        *pages("viewer", "incident", pk=outage.pk),
        *pages("viewer", "status_page", pk=page.pk),
        *pages("editor", "edit_status_page new_notice", pk=page.pk),
        *pages("editor", "delete_status_page", 405, pk=page.pk),
        *pages("editor", "edit_notice", pk=page.pk, notice=notice.pk),
        *pages("editor", "remove_notice", 405, pk=page.pk, notice=notice.pk),
        *pages("public", "heartbeat", token=heartbeat.token),
        *pages("public", "heartbeat_with_status", token=heartbeat.token, code=0),
        *pages("public", "known_domain", query={"domain": page.domain}),
        *pages("public", "public", slug=page.slug),
        *pages("public", "public_file", slug=page.slug, path="history"),
        *pages("public", "subscribe", 405, slug=page.slug),
        *pages("public", "confirm unsubscribe", slug=page.slug, query=token),
        *(Expect(f"api_{name}", "read key", post="manage key") for name in collections),
        *(Expect(f"api_{name}_item", "read key", post="manage key", pk=row.pk) for name, row in collections.items()),
    ]
