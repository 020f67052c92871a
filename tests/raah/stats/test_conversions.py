from datetime import UTC, datetime, time, timedelta

import pytest

from raah.stats.conversions import count_goals, property_names
from raah.stats.query import Match, Period
from raah.stats.realtime import current_pages
from raah.store.deletion import delete_rows
from raah.store.models import StoredDay
from raah.store.summaries import summarise
from raah.store.tables import ACTIONS
from tests.support.traffic import ALL_TIME, DAY, PAGEVIEW, custom, line, load, rows, total
from tests.support.walks import load_walks

pytestmark = pytest.mark.usefixtures("store")
WEEK = Period(DAY - timedelta(3), DAY + timedelta(3))


def test_each_goal_counts_as_its_own_query_would(project):
    load_walks(project, seed=3, pages=["a", "b", "blog/1", "blog/2"])
    load(project, [line("10:00", "/blog/1"), line("12:00", "/blog/2", PAGEVIEW, custom("Buy"))])
    summarise(project)
    goals = [Match(*goal) for goal in [
        ("event", "is", ("Buy",)), ("page", "matches", ("/blog/*",)), ("page", "is", ("/a",)), ("event", "is", ("Never",)),
        ("event", "is", ("Buy",)), ("page", "matches", ("/*",)), ("page", "matches", ("/none/*",)), ("event", "is", ("Join",)),
    ]]  # fmt: skip
    for filters in ([], [Match("device", "is", ("Mobile",))]):
        expected = [
            rows(project, "visitors visits", filters=[one.as_json() for one in (*filters, goal)])[0] for goal in goals
        ]
        everyone = total(project, "visits", filters=[one.as_json() for one in filters])
        expected = [row | {"rate": pytest.approx(100 * row["visits"] / everyone)} for row in expected]
        assert count_goals(project, WEEK, goals, filters).rows == expected


def test_a_day_that_cannot_count_a_goal_does_not_lower_its_rate(project):
    load(project, [line("2026-03-09T10:00:00Z", "/blog/1"), line("10:00", "/blog/1"), line("10:00", "/", who=1)])
    summarise(project)
    StoredDay.objects.filter(day__lt=DAY).update(sealed=True)
    delete_rows(ACTIONS, "project = {p:UInt32} AND day < {day:Date}", {"p": project.pk, "day": DAY})
    goals = [Match("page", "matches", ("/blog/*",)), Match("page", "is", ("/blog/1",))]
    assert [row["rate"] for row in count_goals(project, WEEK, goals).rows] == pytest.approx([50, 200 / 3])


def test_property_names_are_those_of_the_matching_events(project):
    load(
        project,
        [line("10:00", "/", custom("Buy", plan="a", size="s"), custom("Buy", size="m"), custom("Join", via="x"))],
    )
    assert property_names(project, ALL_TIME, [Match("event", "is", ("Buy",))]) == ["size", "plan"]


def test_a_present_visitor_is_on_one_page(project):
    load(project, [
        line("09:54", "/gone", who=1),
        line("09:56", "/a", who=2), line("09:58", "/b", who=2),
        line("09:59", "/b", who=3), line("09:59", "/a", who=4),
    ])  # fmt: skip
    now = datetime.combine(DAY, time(10), UTC)
    assert current_pages(project, now) == [{"page": "/b", "visitors": 2}, {"page": "/a", "visitors": 1}]
