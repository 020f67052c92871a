from datetime import UTC, date, datetime

import pytest

from raah.stats import visits
from raah.stats.parse import parse_filters
from raah.stats.query import InvalidQuery, Period
from raah.stats.visit_steps import timeline
from raah.stats.visits import Having
from tests.support.traffic import ALL_TIME, DAY, FIREFOX, PAGEVIEW, custom, error, line, load, request, total, vital

pytestmark = pytest.mark.usefixtures("store")

CART = "https://example.com/api/cart"


@pytest.fixture
def shop(project):
    load(
        project,
        [
            line("2026-02-01T09:00:00Z", "/old", PAGEVIEW, request(CART, 2000, status=200, ttfb=1900), who=1),
            line(
                "10:00", "/slow", PAGEVIEW, vital("LCP", 5200, target="img.hero"), request(CART, 80, status=404), who=2
            ),
            line("10:05", "/cart", PAGEVIEW, vital("LCP", 700), request(CART, 90, status=503), who=2, view="cart"),
            line("10:06", "/cart", custom("Buy", plan="pro"), error("Boom", count=3), who=2, view="cart", seq=1),
            line("11:00", "/fine", PAGEVIEW, vital("LCP", 4000), vital("TTFB", 1900), who=3, agent=FIREFOX),
            line("12:00", "/stray", error("No visit"), who=4),
        ],
    )
    return project


def entries(project, having=None, filters=(), period=ALL_TIME, limit=10):
    found = visits.latest(project, period, parse_filters(filters), having or Having(), limit)
    return [row["entry_page"] for row in visits.describe(project, found, period)]


def test_visits_are_listed_from_the_latest(shop):
    assert entries(shop) == ["/fine", "/slow", "/old"]
    assert entries(shop, limit=2) == ["/fine", "/slow"]
    assert entries(shop, period=Period(DAY, datetime(2026, 3, 10, 10, 30, tzinfo=UTC))) == ["/slow"]


@pytest.mark.parametrize(
    "filters",
    [
        [["page", "is", ["/cart"]]],
        [["browser", "is_not", ["Firefox"]]],
        [["did_not", ["event", "is", ["Buy"]]]],
        [["exit_page", "is", ["/cart"]]],
        [["prop:plan", "is", ["pro"]]],
    ],
)
def test_the_list_agrees_with_the_count(shop, filters):
    assert len(entries(shop, filters=filters)) == total(shop, "visits", filters=filters) > 0


def test_examples_count_against_a_metric(shop):
    expected = {
        Having("lcp_p75"): ["/slow"],
        Having("lcp_p75", 2500): ["/fine", "/slow"],
        Having("ttfb_poor"): ["/fine"],
        Having("duration_p95", 1000): ["/old"],
        Having("phase_ttfb_p95", 1000): ["/old"],
        Having("requests"): ["/slow", "/old"],
        Having("error_rate"): ["/slow"],
        Having("client_error_rate"): ["/slow"],
        Having("errors"): ["/slow"],
        Having("blocking_time"): [],
        Having("bounce_rate"): ["/fine", "/slow", "/old"],
    }
    assert {having: entries(shop, having) for having in expected} == expected


def test_a_filter_and_a_bound_must_hold_for_the_same_view(shop):
    assert entries(shop, Having("lcp_p75"), [["page", "is", ["/cart"]]]) == []
    assert entries(shop, Having("lcp_p75"), [["target", "is", ["img.hero"]]]) == ["/slow"]
    with pytest.raises(InvalidQuery):
        entries(shop, Having("errors"), [["target", "is", ["img.hero"]]])


def test_a_visit_is_described_whole_and_only_to_its_project(shop, make_project):
    found = visits.latest(shop, ALL_TIME, parse_filters([["page", "is", ["/cart"]]]), Having(), 1)
    (row,) = visits.describe(shop, [123, *found])
    names = ["pageviews", "events", "duration", "exit_page", "lcp", "inp", "errors", "country"]
    assert [row[name] for name in names] == [2, 1, 360, "/cart", 5200, None, 3, None]
    assert visits.parse_id(row["id"]) == found[0]
    other = make_project()
    load(other, [line("10:00")])
    assert visits.describe(other, found) == []


def test_a_timeline_puts_each_step_under_its_view(shop):
    (visit,) = visits.latest(shop, ALL_TIME, (), Having("errors"), 5)
    first, second = timeline(shop, visit, DAY).views
    assert (first.page, first.measured["lcp_target"], first.steps[0]["status"]) == ("/slow", "img.hero", 404)
    assert [step["type"] for step in second.steps] == ["request", "event", "error"]


def test_an_error_after_midnight_leads_to_its_visit(project):
    load(
        project, [line("23:58", "/late", view="v"), line("2026-03-11T00:03:00Z", "/late", error("x"), view="v", seq=1)]
    )
    next_day = Period(date(2026, 3, 11), date(2026, 3, 11))
    (row,) = visits.describe(project, visits.latest(project, next_day, (), Having("errors"), 5), next_day)
    assert (row["day"], row["errors"]) == (DAY, 1)
    assert len(timeline(project, row["visit"], DAY).views[0].steps) == 1


def test_a_huge_visit_is_cut_and_says_so(project):
    load(project, [line("10:00", "/", PAGEVIEW, *[request(CART, 5)] * 300) for _ in range(2)])
    found = timeline(project, visits.latest(project, ALL_TIME, (), Having(), 1)[0], DAY)
    assert (found.is_cut, sum(len(view.steps) for view in found.views)) == (True, 500)
