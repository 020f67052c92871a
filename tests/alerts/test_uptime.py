from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from alerts import cleanup, editing
from alerts.availability import stretches_of, tallies
from alerts.incidents.lifecycle import announce_unmuted
from alerts.models import Delivery, Maintenance, Monitor
from alerts.uptime import heartbeats, schedule
from alerts.uptime.maintenance import occurrence
from alerts.uptime.probe import Result, probe
from alerts.uptime.results import record
from raah.outbound import Certificate
from raah.projects.models import Team

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def told():
    return [payload["type"] for payload in Delivery.objects.order_by("pk").values_list("payload", flat=True)]


@pytest.mark.parametrize(
    ("results", "state", "messages"),
    [
        ("xx.x", "up", []),
        ("xx", "unknown", []),
        (".x.x.x.x", "up", []),
        ("xxxxxx", "down", ["monitor.down"]),
        ("xxx.x.x.", "down", ["monitor.down"]),
        ("xxx....", "up", ["monitor.down", "monitor.up"]),
    ],
)
def test_going_down_and_recovering_each_need_a_run(make_monitor, channel, check, results, state, messages):
    assert (check(make_monitor(channel, failures_to_alert=3, successes_to_recover=2), results), told()) == (
        state,
        messages,
    )


@pytest.mark.parametrize(
    ("status", "fields", "error"),
    [
        (204, {}, ""),
        (500, {}, "HTTP 500, not 200-299"),
        (401, {"expected_status": "200-299, 401"}, ""),
        (200, {"keyword": "CAFÉ"}, ""),
        (200, {"keyword": "tea"}, "The answer lacks “tea”"),
        (200, {"keyword": "café", "keyword_absent": True}, "The answer holds “café”"),
    ],
)
def test_a_check_judges_the_status_and_the_keyword(make_monitor, receiver, status, fields, error):
    receiver.status, receiver.headers = status, {"Content-Type": "text/html; charset=latin-1"}
    receiver.body = b"" if status == 204 else "<p>Café</p>".encode("latin-1")
    result = probe(make_monitor(url=receiver.url, **fields))
    assert (result.error, result.status, set(result.phases)) == (error, status, {"dns", "tcp", "ttfb", "download"})


def test_a_check_has_a_time_limit(make_monitor, receiver):
    receiver.routes["/"] = receiver.hang
    assert probe(make_monitor(url=receiver.url, timeout_seconds=1)).error == "No answer from 127.0.0.1 within 1 s"


def test_checks_are_claimed_once_and_spread_over_their_interval(project, clock):
    now = timezone.now()
    Monitor.objects.bulk_create(
        Monitor(project=project, name="m", url="http://a.test/", due_at=now) for _ in range(120)
    )
    assert (len(schedule.claim(100)), len(schedule.claim(100)), len(schedule.claim(100))) == (100, 20, 0)
    times = list(Monitor.objects.values_list("due_at", flat=True))
    assert all(30 <= (at - now).total_seconds() <= 90 for at in times)
    assert max(Counter(at.second for at in times).values()) <= 4
    monitor = Monitor.objects.first()
    assert abs(schedule.next_time(monitor, monitor.due_at) - monitor.due_at - timedelta(seconds=60)) < timedelta(
        milliseconds=1
    )


def test_checks_go_on_after_the_clock_is_set_back(make_monitor, check, clock):
    monitor = make_monitor(due_at=timezone.now())
    schedule.claim(1)
    check(monitor, ".")
    clock.shift(-3600)
    schedule.recover_from_clock_change()
    assert len(schedule.claim(1)) == 1
    assert check(monitor, "x") == "down"


def test_a_certificate_warns_once_and_again_when_it_is_renewed(make_monitor, channel, clock):
    monitor, now = make_monitor(channel), timezone.now()
    old, new = (Certificate(now + timedelta(days), now + timedelta(days + 90)) for days in (-74, 3))
    for certificate, count in ((old, 0), (old, 0), (old, 0), (old, 1), (old, 1), (new, 2)):
        record([Result(monitor, timezone.now(), certificate=certificate)])
        assert told() == ["certificate.expiring", "certificate.renewed"][:count]
        clock.shift(timedelta(1))


def test_a_certificate_of_six_days_is_not_always_expiring(make_monitor, channel, clock):
    now = timezone.now()
    record([Result(make_monitor(channel), now, certificate=Certificate(now - timedelta(3), now + timedelta(3)))])
    assert told() == []


@pytest.fixture
def job(make_monitor, channel, clock, client):
    monitor = make_monitor(
        channel, kind="heartbeat", url="", interval_seconds=3600, grace_seconds=300, failures_to_alert=3
    )
    editing.save(monitor)

    def after(seconds, beat=None, listening_since=LONG_AGO):
        clock.shift(seconds)
        if beat is not None:
            assert client.post(f"/heartbeat/{monitor.token}{beat}").status_code == 200
        heartbeats.find_missed(listening_since)
        monitor.refresh_from_db()
        return monitor.state

    return after


def test_a_heartbeat_is_down_once_its_grace_time_is_over(job, client):
    assert [job(9999), job(0, ""), job(3899), job(1), job(7200), job(5, "")] == [
        "unknown",
        "up",
        "up",
        "down",
        "down",
        "up",
    ]
    assert [job(60, "/2"), job(60, "/0")] == ["down", "up"]
    assert told() == ["monitor.down", "monitor.up"] * 2
    assert client.get("/heartbeat/wrong").status_code == 404


def test_a_beat_that_was_due_while_raah_was_away_is_excused(job):
    job(0, "")
    restarted = timezone.now() + timedelta(seconds=3700)
    assert [job(3900, None, restarted), job(3600, None, restarted)] == ["up", "down"]


def test_an_earlier_restart_excuses_no_beat(job):
    job(0, "")
    assert job(3900, None, timezone.now() + timedelta(seconds=600)) == "down"


def test_maintenance_neither_alerts_nor_counts(project, make_monitor, channel, check, clock):
    monitor, other, now = make_monitor(channel), make_monitor(), timezone.now()
    minute = timedelta(minutes=1)
    project.maintenance.create(title="Move", starts_at=now + minute, ends_at=now + 4 * minute).monitors.add(monitor)
    assert (check(monitor, ".xx"), check(other, "x"), told()) == ("up", "down", [])
    assert (check(monitor, "x"), told()) == ("down", ["monitor.down"])
    (total,) = tallies(stretches_of([monitor], now, timezone.now())[monitor], [now, timezone.now()])
    assert (total.good, total.maintenance, total.bad) == (60, 120, 60)


def test_a_window_repeats_by_the_local_clock(make_project):
    first = datetime(2026, 3, 22, 3, tzinfo=UTC)
    window = Maintenance(
        project=make_project(timezone="Europe/Berlin"),
        starts_at=first,
        ends_at=first + timedelta(hours=1),
        repeat="weekly",
    )
    summer = datetime(2026, 3, 29, 2, tzinfo=UTC)
    assert (
        occurrence(window, first + timedelta(hours=1))[0]
        == occurrence(window, summer + timedelta(minutes=59))[0]
        == summer
    )
    assert occurrence(window, summer + timedelta(hours=1))[0] == summer + timedelta(7)


def test_muting_holds_a_message_back_until_it_ends(make_monitor, channel, check, clock):
    monitor = make_monitor(channel, muted_until=timezone.now() + timedelta(hours=1))
    check(monitor, "x.x")
    announce_unmuted()
    assert (told(), monitor.incidents.count()) == ([], 2)
    clock.shift(3600)
    announce_unmuted()
    announce_unmuted()
    monitor.muted_until += timedelta(1)
    monitor.save()
    check(monitor, ".")
    assert told() == ["monitor.down", "monitor.up"]


def test_deleting_a_monitor_that_is_down_closes_pagerduty_and_claims_no_recovery(
    make_monitor, make_channel, check, project
):
    pager = make_channel("pagerduty", token="R1")
    check(monitor := make_monitor(make_channel(), pager), "x")
    editing.delete(monitor)
    assert [one.channel for one in Delivery.objects.all() if one.payload["type"] == "monitor.up"] == [pager]
    assert project.incidents.get().ending == "It was deleted."


def test_an_edit_does_not_undo_what_a_check_found_meanwhile(make_monitor, check):
    being_edited = Monitor.objects.get(pk=(monitor := make_monitor()).pk)
    check(monitor, "x")
    being_edited.name = "Renamed"
    editing.save(being_edited)
    assert (check(monitor, ""), monitor.name) == ("down", "Renamed")


def test_a_project_that_leaves_its_team_stops_using_its_channels(project, team, make_monitor, make_channel, check):
    monitor = make_monitor(make_channel(project=None, team=team))
    project.team = Team.objects.create(name="Other")
    project.save()
    assert (check(monitor, "x"), told()) == ("down", [])


def test_old_checks_and_logs_are_pruned_but_not_uptime_or_incidents(make_monitor, channel, check, clock, deliver):
    check(monitor := make_monitor(channel), "x.")
    deliver()
    clock.shift(timedelta(31))
    check(monitor, ".")
    cleanup.prune()
    assert (monitor.checks.count(), told(), monitor.spans.count(), monitor.incidents.count()) == (1, [], 2, 1)


@pytest.mark.parametrize(
    ("content_type", "encoding"),
    [
        ('text/html; Charset="ISO-8859-1"', "cp1252"),
        ("text/html", "utf-16"),
        *((f"text/html; charset={name}", "utf-8") for name in ("hex", "idna", "punycode", "none", "ütf-8")),
    ],
)
def test_an_answer_is_read_as_a_browser_would(make_monitor, receiver, content_type, encoding):
    receiver.headers, receiver.body = {"Content-Type": content_type}, "Only 5 €".encode(encoding)
    assert probe(make_monitor(url=receiver.url, keyword="5 €")).error == ""
