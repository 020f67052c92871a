from datetime import UTC, datetime, timedelta

import pytest

from raah.faults import groups
from raah.faults.models import Status
from raah.stats import error_groups
from raah.store import summaries
from tests.support.traffic import PAGEVIEW, by, error, line, load

pytestmark = pytest.mark.usefixtures("store")

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def fail(project, message="Order 17 missing", release="1.0", ago=0, at=None):
    when = at or datetime.now(UTC) - timedelta(seconds=ago)
    load(project, [line(when, "/", PAGEVIEW, error(message), release=release)])


def only_group(project):
    groups.refresh(project)
    return project.error_groups.get()


def fail_after_decision(project, group, release):
    fail(project, release=release, at=group.decided_at + timedelta(milliseconds=2))
    return only_group(project)


def test_a_group_knows_its_first_and_last_occurrence(project):
    fail(project, "Order 17 missing", "1.0", ago=7200)
    assert only_group(project).last_release == "1.0"
    fail(project, "Order 42 missing", "1.1", ago=60)
    group = only_group(project)
    assert (group.first_release, group.last_release, group.title) == ("1.0", "1.1", "TypeError: Order 42 missing")
    assert (group.last_seen - group.first_seen).total_seconds() == pytest.approx(7140, abs=30)
    assert list(by(project, "error_group", "errors")) == [group.key]


def test_many_releases_do_not_hide_the_first_and_the_last(project, monkeypatch):
    monkeypatch.setattr(error_groups, "MAX_GROUPS", 1)
    releases = ["first", *[f"1.{number}" for number in range(15) for _ in range(2)], "last"]
    load(project, [line(f"10:{n:02}", "/", error("Boom"), release=release) for n, release in enumerate(releases)])
    group = only_group(project)
    assert (group.first_release, group.last_release) == ("first", "last")


def test_a_new_group_is_news_once(project):
    fail(project, ago=5)
    (group,) = groups.news(project, LONG_AGO)
    assert not group.has_returned
    fail(project)
    assert groups.news(project, group.raised_at) == []


def test_an_error_that_arrives_late_is_still_news(project):
    asked = datetime.now(UTC)
    assert groups.news(project, LONG_AGO) == []
    fail(project, ago=3600)
    assert len(groups.news(project, asked)) == 1


def test_imported_history_is_no_news_and_moves_the_first_sighting(project):
    fail(project, release="1.1", ago=5 * 86400)
    summaries.summarise(project)
    assert groups.news(project, LONG_AGO) == []
    fail(project, release="0.9", ago=9 * 86400)
    summaries.summarise(project)
    group = only_group(project)
    assert (group.first_release, group.last_release, group.raised_at) == ("0.9", "1.1", None)


def test_summarised_days_are_read_only_once(project, monkeypatch):
    fail(project, ago=5 * 86400)
    summaries.summarise(project)
    groups.refresh(project)
    asked = []
    monkeypatch.setattr(groups, "sightings", lambda project, days: asked.extend(days) or [])
    groups.refresh(project)
    assert asked == []


def test_a_resolved_group_reopens_when_it_happens_again(project):
    fail(project, ago=60)
    group = only_group(project)
    groups.decide(group, Status.RESOLVED)
    fail(project, ago=30)  # from before the decision
    assert groups.news(project, LONG_AGO) == []
    again = fail_after_decision(project, group, "1.0")
    assert (again.status, again.has_returned) == ("open", True)
    assert groups.news(project, group.decided_at) == [again]
    assert groups.news(project, again.raised_at) == []


def test_old_releases_do_not_reopen_a_group_that_is_fixed_in_the_next(project):
    fail(project, release="1.0", ago=60)
    load(project, [line(datetime.now(UTC), release="1.1")])
    group = only_group(project)
    groups.decide(group, Status.RESOLVED, in_next_release=True)
    assert fail_after_decision(project, group, "1.0").status == "resolved"
    assert fail_after_decision(project, group, "1.1").status == "resolved"
    assert fail_after_decision(project, group, "1.2").has_returned


def test_an_ignored_group_stays_quiet(project):
    fail(project, ago=60)
    group = only_group(project)
    groups.decide(group, Status.IGNORED)
    assert fail_after_decision(project, group, "2.0").status == "ignored"
    assert groups.news(project, LONG_AGO) == []


def test_projects_decide_apart(make_project):
    ours, theirs = make_project(), make_project()
    for project in (ours, theirs):
        fail(project, ago=60)
    groups.decide(only_group(ours), Status.IGNORED)
    assert only_group(theirs).status == "open"


def test_a_group_that_a_flood_crowded_out_is_found_and_the_surplus_forgotten(project, monkeypatch):
    monkeypatch.setattr(error_groups, "MAX_GROUPS", 2)
    monkeypatch.setattr(groups, "MAX_GROUPS", 1)
    now = datetime.now(UTC)
    load(project, [line(now - timedelta(minutes=n), "/", error(word)) for n, word in enumerate(["a", "b", "c", "d"])])
    groups.refresh(project)
    assert project.error_groups.count() == 2
    for key in by(project, "error_group", "errors"):
        assert key in groups.find(project, [key, "unknown", "\0"])
    groups.decide(project.error_groups.get(message="d"), Status.IGNORED)
    groups.forget_surplus(project)
    assert sorted(project.error_groups.values_list("message", flat=True)) == ["a", "d"]
