import json

import pytest

from dashboards.parts import State, TimeChart
from raah.projects.access import Access, Role
from raah.stats.query import Match
from tests.support.pages import chart_of, link_to, url_of
from tests.support.traffic import IPHONE, PAGEVIEW, custom, line, load, vital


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


def test_a_release_is_marked_at_its_first_bucket_unless_it_was_out_before(member, project):
    releases = {"2026-03-01T10:00Z": "old", "09:00": "old", "14:30": "new", "16:00": "new"}
    load(project, [line(when, release=name) for when, name in releases.items()])

    def markers(**query):
        found = chart_of(member.get(url_of("overview", project, query=query)))["markers"]
        return [(marker["bucket"], marker["label"]) for marker in found]

    assert markers() == [(14, "Release new")]
    assert markers(**{"from": "2026-03-02"}) == [(8, "Release new")]
    assert markers(**{"from": "2026-03-10T15:00Z"}) == []


def test_a_chart_of_months_marks_its_latest_release_however_many_days_the_others_had(member, project, monkeypatch):
    monkeypatch.setattr("dashboards.parts.markers.MAX_ROWS", 10)
    lines = [line(f"2025-06-{day:02}T10:00Z", release="first") for day in range(1, 20)]
    lines += [line(when, release="old") for when in ("2025-01-05T10:00Z", "2025-02-01T10:00Z")]
    load(project, [*lines, line("10:00", release="latest")])
    found = chart_of(member.get(url_of("overview", project, query={"from": "2025-01-20"})))["markers"]
    assert [(one["bucket"], one["label"]) for one in found] == [(5, "Release first"), (14, "Release latest")]


def test_a_chart_leads_to_an_alert_on_its_metric_and_filters(member, project):
    load(project, [line("10:00", "/", PAGEVIEW, vital("LCP", 1000))])
    one = ["device", "is", ["Desktop"]]
    form = member.get(link_to(member.get(url_of("vitals", project, one)), "Alert")).context["form"]
    assert (form.instance.metric, form.instance.filters) == ("lcp_p75", [one])
    assert member.get(url_of("alerts:new_rule", project, one)).context["form"].instance.filters == []


def test_a_goals_rate_is_charted_and_explained(member, project):
    load(project, [line("10:00", "/", PAGEVIEW, custom("Buy")), *(line("10:00", who=who) for who in (1, 2, 3))])
    goal = project.goals.create(name="Bought", value="Buy")
    page = member.get(url_of("goal", project, query={"metric": "rate"}, pk=goal.pk))
    assert chart_of(page)["series"][0]["values"][9:11] == [None, 25]
    assert chart_of(member.get(link_to(page, "Explain")))["series"][0]["texts"].count("25%") == 1


def test_a_chart_with_no_value_says_so_and_draws_no_scale(state):
    shown = str(TimeChart(state, "chart", ["inp_p75"]))
    assert ("Nothing in this period" in shown, "<time-chart" in shown) == (True, False)
