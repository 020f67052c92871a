import pytest

from dashboards.models import Goal, goals
from raah.projects.models import Role
from tests.support.pages import link_to, table_of, text_of, url_of
from tests.support.people import client_as
from tests.support.traffic import PAGEVIEW, custom, line, load


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("thanks/", "/thanks"),
        ("https://example.com/caf%C3%A9?x=1#top", "/café"),
        ("*/done", "*/done"),
        ("/app#/inbox", "/app#/inbox"),
        ("/caf%E9", "/caf%E9"),
        ("https://example.com", "/"),
    ],
)
def test_a_page_is_saved_as_traffic_spells_it(member, project, typed, stored):
    member.post(url_of("goal_create", project), {"name": "Goal", "kind": "page", "value": typed})
    assert project.goals.get().value == stored


def test_renaming_keeps_the_page_and_deleting_removes_the_goal(member, project):
    goal = Goal.objects.create(project=project, name="Old", kind="page", value="/a%20b")
    url = url_of("goal_edit", project, pk=goal.pk)
    member.post(url, {"name": "New", "kind": "page", "value": "/a%20b"})
    assert list(project.goals.values_list("name", "value")) == [("New", "/a%20b")]
    assert "No goals yet" in text_of(member.post(url, {"delete": ""}, follow=True))


def test_only_an_editor_of_the_same_site_changes_goals(member, project, make_project):
    goal = Goal.objects.create(project=project, name="Goal", value="Buy")
    assert (
        client_as(project, Role.VIEWER).post(url_of("goal_edit", project, pk=goal.pk), {"delete": ""}).status_code
        == 403
    )
    other = make_project()
    assert member.post(url_of("goal_edit", other, pk=goal.pk), {"delete": ""}).status_code == 404
    assert member.get(url_of("goal", other, pk=goal.pk)).status_code == 404


def test_the_number_of_goals_has_a_limit(member, project, monkeypatch):
    monkeypatch.setattr(goals, "MAX_GOALS", 0)
    assert "at most 0 goals" in text_of(
        member.post(url_of("goal_create", project), {"name": "A", "kind": "event", "value": "A"})
    )


def test_goals_events_properties_and_revenue(member, project):
    Goal.objects.create(project=project, name="Bought", value="Buy")
    Goal.objects.create(project=project, name="Read", kind="page", value="/blog/*")
    pro = custom("Buy", plan="pro") | {"revenue": {"amount": 30, "currency": "EUR"}}
    load(project, [
        line("2026-03-09T10:00Z", "/", PAGEVIEW, custom("Buy")),
        line("10:00", "/blog/a", PAGEVIEW, pro, pro, who=1, referrer="https://www.google.com/"),
        line("10:00", "/", PAGEVIEW, custom("Buy", plan="free"), who=2),
        line("10:00", "/", who=3), line("10:00", "/", who=4),
    ])  # fmt: skip
    page = member.get(url_of("goals", project))
    assert table_of(page, "goals") == [
        ["Bought", "Buy", "2 ↑ 100%", "2", "50% ↓ 50 pt"],
        ["Read", "/blog/*", "1", "1", "25% ↑ 25 pt"],
    ]
    assert table_of(page, "revenue") == [["EUR", "60.00", "2", "30.00"]]
    assert table_of(page, "event") == [["Buy", "3 ↑ 200%", "2", "50%"]]

    for label in ("Buy", "Bought"):
        detail = member.get(link_to(page, label))
        assert "Conversions 2 ↑ 100% Conversion rate 50% ↓ 50 pt" in text_of(detail)
        assert table_of(detail, "source") == [["Direct", "1", "33.3%"], ["Google", "1", "100%"]]
        assert table_of(detail, f"property-{b'plan'.hex()}") == [["pro", "2", "1"], ["free", "1", "1"]]
    assert "Conversions 1 Conversion rate 25%" in text_of(member.get(link_to(detail, "pro")))
    assert "Conversions 1 Conversion rate 25%" in text_of(member.get(link_to(page, "Read")))
