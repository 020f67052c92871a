import json

import pytest

from dashboards.parts import State, TimeChart
from raah.projects.access import Access, Role
from raah.stats.query import Match
from tests.support.pages import url_of
from tests.support.traffic import IPHONE, PAGEVIEW, line, load, vital


@pytest.fixture
def state(rf, project, store):
    load(project, [
        line("01:00", "/", PAGEVIEW, vital("LCP", 1000), vital("FCP", 500)), line("02:00", "/"),
        line("02:00", "/", PAGEVIEW, vital("LCP", 2048), agent=IPHONE),
    ])  # fmt: skip
    request = rf.get(url_of("overview", project))
    request.access = Access(Role.VIEWER)
    return State(request, project, "visitors")


def data_of(chart):
    return json.loads(chart.context()["data"])


def lines_of(chart):
    return {series["label"]: series["values"][:3] for series in data_of(chart)["series"]}


def test_explain_is_offered_with_the_metric_and_every_filter_of_the_chart(state):
    explain, _ = data_of(TimeChart(state.narrowed(Match("page", "is", ("/",))), "chart", ["lcp_p75"]))["actions"]
    assert explain["url"] == url_of(
        "explain", state.project, query={"filter": '["page","is",["/"]]', "metric": "lcp_p75"}
    )


def test_a_line_for_each_metric(state):
    assert lines_of(TimeChart(state, "chart", ["lcp_p75", "fcp_p75"])) == {
        "LCP p75": [None, 1000, 2048],
        "FCP p75": [None, 500, None],
    }


def test_a_line_for_each_value_has_zeros_for_counts_and_gaps_for_the_rest(state):
    counts = TimeChart(state, "chart", ["pageviews"], by="device")
    assert lines_of(counts) == {"Desktop": [0, 1, 1], "Mobile": [0, 0, 1]}
    assert list(counts.csv_rows())[:3:2] == [["Hour", "Desktop", "Mobile"], ["2026-03-10T01:00:00+00:00", 1, 0]]
    assert lines_of(TimeChart(state, "chart", ["lcp_p75"], by="device", values=["Mobile"])) == {
        "Mobile": [None, None, 2048]
    }
