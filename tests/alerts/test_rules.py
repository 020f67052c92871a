from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from alerts import editing
from alerts.incidents import erasing, evidence, findings
from alerts.models import Delivery, Rule
from alerts.rules import evaluation, presets, readings
from alerts.rules.replay import replay
from alerts.rules.verdicts import Verdict, earlier_ends
from raah.faults import groups
from raah.jobs import runner
from raah.operations import erasure
from raah.stats import engine
from raah.stats.parse import parse_filters
from raah.store import connection, freshness
from raah.store.models import Heartbeat
from tests.support.people import client_as
from tests.support.traffic import FIREFOX, PAGEVIEW, custom, error, line, load, request

pytestmark = pytest.mark.usefixtures("store", "clock")


@pytest.fixture
def make_rule(project, channel):
    def make(**fields):
        rule = Rule(project=project, **{"name": "Rule", "evaluations_to_fire": 1, "evaluations_to_clear": 1} | fields)
        rule.clean()
        rule.save()
        rule.channels.add(channel)
        return rule

    return make


@pytest.fixture
def evaluate(clock):
    """Runs a round some minutes on, and returns the rules' states."""

    def run(*rules, minutes=0.25, behind=0, up_for=10**6):
        clock.shift(timedelta(minutes=minutes))
        now = timezone.now()
        freshness.note_complete(0, now - timedelta(minutes=behind))
        freshness.note_accepting()
        Heartbeat.objects.update(unbroken_since=now - timedelta(minutes=up_for))
        evaluation.evaluate_all()
        for rule in rules:
            rule.refresh_from_db()
        return " ".join(rule.state for rule in rules)

    return run


def views(count, *events, ago=0, path="/", **fields):
    at = timezone.now() - timedelta(minutes=ago, seconds=1)
    return [line(at, path, PAGEVIEW, *events, who=who, **fields) for who in range(count)]


def api(status=200, ms=80, path="cart"):
    return request(f"https://api.example.com/{path}", ms, status=status)


def told():
    return [payload["type"] for payload in Delivery.objects.order_by("pk").values_list("payload", flat=True)]


def test_too_little_data_neither_fires_nor_resolves(project, make_rule, evaluate):
    rule = make_rule(metric="error_rate", above=20)
    load(project, views(19, api(500)))
    assert (evaluate(rule), rule.note) == ("no_data", "It has 19 of the 20 samples needed.")
    load(project, views(1, api(500)))
    assert evaluate(rule) == "firing"
    assert (evaluate(rule, minutes=11), told()) == ("no_data", ["alert.firing"])
    load(project, views(20, api(500)))
    assert (evaluate(rule), told()) == ("firing", ["alert.firing"])
    load(project, views(80, api()))
    assert (evaluate(rule), evaluate(rule), told()) == ("ok", "ok", ["alert.firing", "alert.resolved"])
    summaries = [one.payload["data"]["summary"] for one in Delivery.objects.order_by("pk")]
    assert summaries == [
        "Error rate: 100% in the last 10 min. That is above the limit of 20%.",
        "Error rate: 20% in the last 10 min. The limit is 20%.",
    ]


@pytest.mark.parametrize(
    ("results", "messages"),
    [("x.x.x.x.", 0), ("xx.x", 0), ("xx?x", 0), ("xxx.x.x.x", 1), ("xxx.?.", 1), ("xxxx....", 2)],
)
def test_firing_and_clearing_each_need_a_run(make_rule, clock, results, messages):
    rule = make_rule(metric="errors", above=1, evaluations_to_fire=3, evaluations_to_clear=2)
    for result in results:
        clock.shift(15)
        evaluation.record(
            [Rule.objects.get(pk=rule.pk)], [Verdict({"x": True, ".": False}.get(result), 2, 2, 1)], timezone.now()
        )
    assert told() == ["alert.firing", "alert.resolved"][:messages]


def test_two_workers_in_one_round_do_not_make_a_run(make_rule):
    rule = make_rule(metric="errors", above=1, evaluations_to_fire=2)
    for seen in (rule, rule, None):
        evaluation.record([seen or Rule.objects.get()], [Verdict(True, 2, 2, 1)], timezone.now())
    assert (told(), Rule.objects.get().streak) == ([], 1)


def test_a_backlog_or_an_outage_of_raah_neither_fires_nor_resolves(project, make_rule, evaluate, monkeypatch):
    load(project, views(30, error("Broken")))
    low, high, quiet = (
        make_rule(metric="pageviews", below=5),
        make_rule(metric="errors", above=5),
        make_rule(kind="silence"),
    )
    assert evaluate(low, high, quiet) == "ok firing ok"
    assert evaluate(low, high, quiet, minutes=10, behind=0.5) == "ok firing ok"
    assert evaluate(low, high, quiet, behind=2) == "no_data no_data no_data"
    assert evaluate(low, high, quiet, up_for=3) == "no_data no_data no_data"
    with monkeypatch.context() as patch:
        patch.setattr(
            connection, "report", lambda *_: (_ for _ in ()).throw(connection.StoreUnavailable("ClickHouse is away."))
        )
        assert (evaluate(low, high, quiet), low.note) == ("no_data no_data no_data", "ClickHouse is away.")
    assert told() == ["alert.firing"]
    assert evaluate(low, high, quiet) == "firing ok firing"


def test_a_change_is_measured_against_the_same_hours_of_earlier_weeks(project, make_rule, evaluate):
    rule = make_rule(kind="change", metric="pageviews", below=50, window_minutes=60)
    assert evaluate(rule) == "no_data"
    week = 7 * 1440
    load(
        project,
        [
            *views(40, ago=week + 30),
            *views(44, ago=2 * week + 30),
            *views(200, ago=3 * week + 30),
            *views(21, ago=5),
            *views(99, ago=1470),
        ],
    )
    assert evaluate(rule, minutes=12) == "firing"
    assert [Delivery.objects.get().payload["data"][name] for name in ("value", "threshold", "usual")] == [21, 22, 44]
    load(project, views(1))
    assert evaluate(rule) == "ok"


def test_earlier_weeks_follow_the_local_clock(make_project):
    rule = Rule(project=make_project(timezone="Europe/Berlin"), kind="change")
    assert earlier_ends(rule, datetime(2026, 3, 30, 8, tzinfo=UTC))[0] == datetime(2026, 3, 23, 9, tzinfo=UTC)


def test_traffic_that_stops_fires_until_it_returns_but_a_quiet_site_does_not(project, make_rule, evaluate):
    busy, quiet = (make_rule(kind="silence", filters=[["page", "is", [path]]]) for path in ("/", "/rare"))
    load(project, views(25) + views(2, path="/rare"))
    assert [evaluate(busy, quiet), evaluate(busy, quiet, minutes=10), evaluate(busy, quiet, minutes=60)] == [
        "ok ok",
        *["firing no_data"] * 2,
    ]
    load(project, views(1))
    assert (evaluate(busy), told()) == ("ok", ["alert.firing", "alert.resolved"])


def test_a_conversion_rate_that_falls_to_nothing_fires(project, make_rule, evaluate):
    rule = make_rule(metric="conversion_rate", filters=[["event", "is", ["Buy"]]], below=2)
    load(project, views(30) + views(1, custom("Other")))
    assert (evaluate(rule), rule.value) == ("firing", 0)


def test_new_and_returning_errors_are_each_told_once_and_noise_never(project, make_rule, evaluate):
    load(project, views(1, error("Old"), ago=3000))
    rule, elsewhere = make_rule(kind="new_error"), make_rule(kind="new_error", filters=[["page", "is", ["/cart"]]])
    load(project, views(1, error("Old"), error("Script error.", name=""), error("ResizeObserver loop limit exceeded")))
    assert evaluate(rule) == "ok"
    load(project, views(1, error("First")))
    assert evaluate(rule, elsewhere) == "firing ok"
    load(project, views(1, error("Second")))
    assert (evaluate(rule), len(told())) == ("firing", 1)
    assert (evaluate(rule, minutes=5), evaluate(rule), evaluate(rule, minutes=11), evaluate(rule)) == (
        "firing",
        "firing",
        "ok",
        "ok",
    )
    groups.decide(project.error_groups.get(message="Old"), "resolved")
    evaluate(minutes=1)
    load(project, views(1, error("Old")))
    assert evaluate(rule) == "firing"
    firsts = [one.payload["data"]["summary"].split("\n")[0] for one in Delivery.objects.order_by("pk")]
    assert firsts == [
        "New: TypeError: First",
        "New: TypeError: Second",
        "No further error has appeared or returned in 10 min.",
        "Returned: TypeError: Old",
    ]


def test_rules_share_queries_and_get_what_their_own_would_give(project, make_rule, monkeypatch):
    load(
        project,
        [*views(7, api(500, 900, "a"), api(200, 50, "b")), *views(3, api(404, 70, "b"), path="/x", agent=FIREFOX)],
    )
    filters = [[["endpoint", "is", [f"api.example.com/{path}"]]] for path in "abc"]
    filters += [[["status", "is", [status]]] for status in (200, "404", 0)]
    rules = [
        make_rule(metric=metric, filters=one, above=1)
        for one in filters
        for metric in ("error_rate", "duration_p95", "requests")
    ]
    rules += [
        make_rule(metric=metric, filters=[["page", "is", [path]]], above=1)
        for path in ("/", "/x", "/y")
        for metric in ("bounce_rate", "visitors")
    ]
    asked = [one for rule in rules for one in readings.questions(rule, timezone.now())]
    alone = {
        one: engine.run(readings.Query(project, one.period, [one.metric], (), one.filters)).rows[0][one.metric]
        for one in asked
    }
    queries, run = [], engine.run
    monkeypatch.setattr(engine, "run", lambda query: queries.append(query) or run(query))
    assert readings.answer(asked) == alone
    assert len(queries) == 4


def test_a_rule_that_cannot_be_read_any_more_stops_no_other(project, make_rule, evaluate):
    broken, fine = make_rule(metric="errors", above=1), make_rule(metric="errors", above=1)
    Rule.objects.filter(pk=broken.pk).update(filters=[["withdrawn", "is", ["x"]]])
    assert evaluate(broken, fine) == "no_data ok"


def test_pointing_a_firing_rule_elsewhere_closes_its_incident_without_a_recovery(project, make_rule, evaluate):
    rule = make_rule(metric="pageviews", above=1)
    load(project, views(2))
    evaluate(rule)
    rule.metric = "errors"
    editing.save(rule)
    assert (evaluate(rule), rule.incidents.get().ending, told()) == ("ok", "The rule was changed.", ["alert.firing"])


def test_the_replay_shows_when_it_would_have_fired(project, make_rule):
    load(
        project,
        [
            one
            for ago, status in ((9000, 200), (3000, 500), (600, 500), (30, 200))
            for one in views(20, api(status), ago=ago) + views(20, api(), ago=ago - 15)
        ],
    )
    now, minute = timezone.now(), timedelta(minutes=1)
    found = replay(make_rule(metric="error_rate", above=20), now)
    assert found.firings == [(now - 3000 * minute, now - 2985 * minute), (now - 600 * minute, now - 585 * minute)]
    assert replay(make_rule(metric="error_rate", above=20, evaluations_to_fire=50), now).firings == []
    assert len(replay(make_rule(kind="silence"), now).firings) == 8
    assert replay(make_rule(kind="change", metric="visits", below=50), now).no_data_share == 100


def test_ready_made_rules_are_valid_and_added_once(project, make_project, make_channel, team, evaluate):
    shared, other = make_channel(project=None, team=team), make_project()
    assert (presets.add(["lcp"], [project]), presets.add(presets.PRESETS, [project, other])) == (
        1,
        2 * len(presets.PRESETS) - 1,
    )
    for rule in Rule.objects.all():
        rule.full_clean()
        assert list(rule.channels.all()) == [shared]
    assert "firing" not in evaluate(*other.rules.all())


def gather():
    while claimed := evidence.claim(10):
        evidence.record([evidence.gather(incident, timezone.now()) for incident in claimed])


def test_an_alert_carries_its_causes_and_its_incident_keeps_the_evidence(
    project, make_rule, evaluate, receiver, deliver, clock
):
    rule = make_rule(metric="error_rate", above=10)
    before = (
        views(60, api(), ago=30, release="1.0")
        + views(60, api(), ago=30, agent=FIREFOX, release="1.0")
        + views(1, ago=3000, release="1.0")
    )
    load(
        project,
        before
        + views(60, api(), release="1.0")
        + views(60, api(500), agent=FIREFOX, release="1.0")
        + views(1, error("Boom"), release="2.0"),
    )
    evaluate(rule)
    deliver()
    assert receiver.calls == []
    gather()
    deliver()
    data = receiver.calls[0].json()["data"]
    assert [cause["segment"] for cause in data["causes"]] in ([{"browser": "Firefox"}], [{"os": "Linux"}])
    assert data["explanation"].startswith("Error rate rose from 0% to 50%.")

    clock.shift(2)
    gather()
    kept = rule.incidents.get().evidence
    assert (kept["visits"]["affected"], len(kept["visits"]["examples"])) == (60, 5)
    assert ([one["name"] for one in kept["releases"]], [one["title"] for one in kept["errors"]]) == (
        ["2.0"],
        ["TypeError: Boom"],
    )
    assert kept["chart"]["points"][-1][1] == 50
    editing.delete(rule)
    page = client_as(project.team).get(data["url"].removeprefix("http://127.0.0.1:8000")).text
    assert all(
        text in page for text in ("100% of that is", "TypeError: Boom", "2.0", "Firefox on Desktop", 'class="line"')
    )


@pytest.mark.parametrize("trouble", ["fails", "is slow"])
def test_an_alert_goes_out_without_causes_if_explaining(
    project, make_rule, evaluate, receiver, deliver, clock, monkeypatch, trouble
):
    load(project, views(2))
    evaluate(make_rule(metric="pageviews", above=1))
    if trouble == "fails":
        monkeypatch.setattr(findings, "explain", lambda *_: 1 / 0)
        gather()
    else:
        evidence.claim(1)
        clock.shift(8)
    deliver()
    assert receiver.calls[0].json()["data"]["causes"] == []


def erase(project, *filters):
    """Erases today's matching visits, and returns what is left in incidents and their messages."""
    today = project.today()
    erasure.request(project, erasure.describe(today, today, parse_filters(filters)))
    runner.run_waiting()
    return quoted(project)


def quoted(project):
    return str([*project.incidents.values_list("details", "evidence"), *project.deliveries.values_list("payload")])


def test_an_erasure_leaves_nothing_in_causes_releases_or_messages(project, make_rule, evaluate, clock):
    rule = make_rule(metric="error_rate", above=10)
    before = views(60, api(), ago=30) + views(60, api(), ago=30, agent=FIREFOX)
    load(project, before + views(60, api()) + views(60, api(500), agent=FIREFOX) + views(1, release="secret"))
    evaluate(rule)
    for _ in range(2):
        gather()
        clock.shift(2)
    assert "Firefox" in str(project.deliveries.get().payload)
    assert "secret" in quoted(project)
    kept = quoted(project)
    erasing.follow_erasure(project, {project.today() - timedelta(3)}, {})
    assert quoted(project) == kept

    clock.shift(300)
    under_way = [evidence.gather(incident, timezone.now()) for incident in evidence.claim(1)]
    assert under_way
    left = erase(project, ["browser", "is", ["Firefox"]])
    evidence.record(under_way)
    assert "Firefox" not in left + quoted(project)
    for _ in range(2):
        gather()
        clock.shift(2)
    assert "Firefox" not in quoted(project)
    assert [one["name"] for one in project.incidents.get().evidence["releases"]] == ["secret"]
    assert "secret" not in erase(project, ["release", "is", ["secret"]])


def test_an_erased_error_loses_its_title_and_the_others_keep_theirs(project, make_rule, evaluate, clock):
    rule = make_rule(kind="new_error")
    load(project, views(1, error("Harmless"), ago=0) + views(1, error("No account for Secret"), ago=0, agent=FIREFOX))
    clock.shift(5)
    groups.refresh(project)
    assert evaluate(rule) == "firing"
    for _ in range(2):
        gather()
        clock.shift(2)
    assert "Secret" in str(project.incidents.get().evidence["errors"])
    assert "Secret" not in erase(project, ["browser", "is", ["Firefox"]])
    lines = project.incidents.get().details["summary"].split("\n")
    assert sorted(lines) == ["New: An erased error", "New: TypeError: Harmless"]
