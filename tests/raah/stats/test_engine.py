from datetime import date

import pytest

from raah.stats import catalog, engine
from raah.stats.dimensions import DIMENSIONS
from raah.stats.metrics import METRICS
from raah.stats.parse import parse_filters, parse_period
from raah.stats.query import InvalidQuery, Period, Query
from raah.store import summaries
from raah.store.models import StoredDay
from tests.support.traffic import DAY, PAGEVIEW, by, custom, error, line, load, request, rows, total, vital

pytestmark = pytest.mark.usefixtures("store")
THREE_DAYS = Period(date(2026, 3, 9), date(2026, 3, 11))


@pytest.fixture
def busy(project):
    blocking = {"type": "blocking", "url": "https://cdn.example.net/a.js", "ms": 80}
    lcp = vital("LCP", 3000, target="img", parts={"ttfb": 1000, "render_delay": 2000})
    call = request("https://api.example.com/a", 90, status=200, bytes=10, dns=4)
    load(
        project,
        [
            line("10:00", "/", PAGEVIEW, lcp, call, blocking, error("boom"), custom("Buy", plan="pro")),
            line("10:00", "/b", who=1),
        ],
    )
    return project


def test_every_metric_answers_alike_from_rows_and_from_summaries(busy):
    names = [name for name in METRICS if name != "revenue"]
    chunks = [
        " ".join(names[start : start + catalog.MAX_METRICS]) for start in range(0, len(names), catalog.MAX_METRICS)
    ]
    raw = [rows(busy, chunk) for chunk in chunks]
    summaries.summarise(busy)
    assert [rows(busy, chunk) for chunk in chunks] == raw
    assert total(busy, "lcp_ttfb_avg lcp_load_delay_avg lcp_slow_visitors request_views blocking_time") == (
        1000,
        None,
        1,
        1,
        80,
    )


@pytest.mark.parametrize("metric", ["visitors", "bounce_rate", "lcp_p75", "requests", "blocking_time", "errors"])
def test_every_dimension_answers_or_is_refused_by_name(busy, metric):
    for name in DIMENSIONS:
        if catalog.supports(metric, name):
            found = rows(busy, metric, name, period=Period(DAY, DAY), limit=2000)
            assert any(row[metric] is not None for row in found) or name in ("event", "currency"), name
        else:
            with pytest.raises(InvalidQuery, match=f"{metric} has no dimension {name}"):
                rows(busy, metric, name)


def test_a_project_without_data_has_zeros_and_nulls(project):
    assert total(project, "visitors bounce_rate lcp_p75 errors bytes conversion_rate") == (0, None, None, 0, None, None)
    assert by(project, "page") == {}
    assert list(by(project, "time:day", period=THREE_DAYS).values()) == [0, 0, 0]


def test_projects_do_not_see_each_other(busy, make_project):
    other = make_project()
    load(other, [line("10:00")])
    assert (total(other, "pageviews"), total(other, "pageviews", filters=[["did", ["event", "is", ["Buy"]]]])) == (1, 0)


def test_no_conversions_among_visits_is_a_rate_of_zero(busy):
    found = by(busy, "time:day", "conversion_rate", filters=[["event", "is", ["Other"]]], period=THREE_DAYS)
    assert list(found.values()) == [None, 0, None]


def test_rows_are_sorted_and_paged_with_nulls_last(busy):
    def pages(**fields):
        return [row["page"] for row in rows(busy, "pageviews lcp_p75", "page", **fields)]

    assert pages() == pages(order_by=[("lcp_p75", "asc")]) == pages(order_by=[("lcp_p75", "desc")]) == ["/", "/b"]
    assert pages(order_by=[("page", "desc")], limit=1) == pages(offset=1) == ["/b"]
    busiest = by(busy, "time:day", period=THREE_DAYS, order_by=[("pageviews", "desc")], limit=2)
    assert list(busiest) == ["2026-03-10", "2026-03-09"]


def test_an_answer_names_the_sealed_days_that_it_leaves_out(busy):
    summaries.summarise(busy)
    StoredDay.objects.update(sealed=True)
    kept, lost = (engine.run(Query(busy, THREE_DAYS, ["visitors"], names)) for names in (["page"], ["page", "city"]))
    assert (len(kept.rows), kept.omitted_days, lost.rows, lost.omitted_days) == (2, [], [], [DAY])


@pytest.mark.parametrize("text", ["' OR 1=1 --", "\\", "{p0:String}", "%s", "\x00", "\ud83d", "a\nb\t", "\\N"])
def test_text_in_a_query_stays_text(busy, text):
    for operator in ("is", "contains", "matches"):
        assert total(busy, "pageviews", filters=[["page", operator, [text]]]) == 0
        assert total(busy, "events", filters=[[f"prop:{text}", operator, ["pro"]]]) == 0


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"metrics": "vistors"}, "Did you mean visitors"),
        ({"metrics": "revenue"}, "needs currency"),
        ({"metrics": "revenue", "filters": [["currency", "is", ["EUR", "USD"]]]}, "one currency"),
        ({"metrics": "visits", "dimensions": "time:day time:hour"}, "one time dimension"),
        ({"metrics": "visits", "order_by": [("page", "asc")]}, "order_by names 'page'"),
        ({"metrics": "visits", "limit": 10_001}, "limit"),
    ],
)
def test_a_bad_query_names_its_fault(project, fields, cause):
    with pytest.raises(InvalidQuery, match=cause):
        rows(project, **fields)


@pytest.mark.parametrize(
    ("one", "cause"),
    [
        (["page", "is", "/"], "A filter is"),
        (["page", "equals", ["/"]], "no operator 'equals'"),
        (["page", "is", []], "1 to 1000 values"),
        (["page", "contains", [None]], "null"),
        (["asn", "is", ["many"]], "whole number"),
        (["time:day", "is", ["2026-03-10"]], "from and to"),
        (["did", ["status", "is", [500]]], "no dimension status"),
        (["did", ["did", ["page", "is", ["/"]]]], "A filter is"),
    ],
)
def test_a_bad_filter_names_its_fault(one, cause):
    with pytest.raises(InvalidQuery, match=cause):
        parse_filters([one])


@pytest.mark.parametrize(
    ("start", "cause"), [("soon", "a date"), (7, "a date"), ("2026-03-01T10:00", "offset"), ("0001-01-01", "between")]
)
def test_a_bad_period_names_its_fault(start, cause):
    with pytest.raises(InvalidQuery, match=cause):
        parse_period(start, "2026-03-31")


def test_a_filter_finds_a_number_as_it_was_sent(project):
    load(project, [line("10:00", "/", custom("Buy", seats=3.0), custom("Buy", seats=30))])
    assert total(project, "events", filters=[["prop:seats", "is", [3.0]]]) == 1
