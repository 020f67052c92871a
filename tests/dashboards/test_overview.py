from datetime import timedelta

import pytest
import time_machine

from dashboards.models import Note
from raah.intake import geoip
from raah.projects.models import ShareLink
from raah.stats import engine
from raah.store.connection import QueryTooSlow
from raah.store.models import StoredDay
from raah.store.summaries import summarise
from tests.support.pages import chart_of, download, link_to, table_of, text_of, url_of
from tests.support.people import client_as
from tests.support.traffic import DAY, IPHONE, PAGEVIEW, line, load, vital

EVE = DAY - timedelta(1)
WEEK = {"from": (DAY - timedelta(6)).isoformat()}


@pytest.fixture
def traffic(project, store):
    load(project, [
        line(f"{EVE}T08:00Z", "/", release="1"),
        line(f"{EVE}T20:00Z", "/", who=1, release="1"),
        line("10:00", "/", PAGEVIEW, vital("LCP", 1000), referrer="https://www.google.com/", release="1"),
        line("10:01", "/a%2520b", release="2"),
        line("11:00", "/", PAGEVIEW, vital("LCP", 4096), agent=IPHONE, release="2"),
        line("11:30", "/", who=1, release="2"),
    ])  # fmt: skip


def test_a_new_site_leads_to_its_tag(member, project):
    page = member.get(url_of("overview", project))
    assert "No visits yet" in text_of(page)
    assert member.get(link_to(page, "Get the tag")).status_code == 200


@pytest.mark.usefixtures("traffic")
class TestWithTraffic:
    def test_figures_stand_against_the_day_before(self, member, project):
        page = member.get(url_of("overview", project))
        assert "Visitors 3 ↑ 50% Visits 3 ↑ 50% Page views 4 ↑ 100%" in text_of(page)
        assert "Bounce rate 66.7% ↓ 33 pt" in text_of(page)
        assert table_of(page, "browser") == [
            ["Chrome", "2", "1.00 s (good)", "–"],
            ["Safari", "1", "4.10 s (poor)", "–"],
        ]
        assert "↑" not in text_of(member.get(url_of("overview", project, query={"compare": "year"})))

    def test_today_is_compared_with_yesterday_so_far_and_its_future_is_blank(self, project):
        with time_machine.travel(f"{DAY}T11:33Z"):
            page = client_as(project).get(url_of("overview", project))
        assert "1 on the site now" in text_of(page)
        assert "Visitors 3 ↑ 200%" in text_of(page)
        chart = chart_of(page)
        today, yesterday = (series["values"] for series in chart["series"])
        assert (today, chart["unfinished"]) == ([0] * 10 + [1, 2] + [None] * 12, 11)
        assert yesterday[20] == 1

    def test_visitors_of_several_days_are_called_a_sum(self, member, project):
        assert "Visitors 5 sum of daily visitors" in text_of(member.get(url_of("overview", project, query=WEEK)))

    def test_a_click_on_a_row_filters_the_page(self, member, project):
        page = member.get(link_to(member.get(url_of("overview", project)), "/a%20b"))
        assert "Page is /a%20b" in text_of(page)
        assert [row[:2] for row in table_of(page, "source")] == [["Google", "1"]]

    def test_a_tab_fetches_only_its_card(self, member, project):
        card = member.get(link_to(member.get(url_of("overview", project)), "Exit"), headers={"HX-Target": "pages"})
        assert card.text.startswith('<section id="pages"')
        assert "HX-Target" in card["Vary"]
        assert table_of(card, "exit_page") == [["/", "2"], ["/a%20b", "1"]]

    def test_a_vital_s_chart_has_gaps_and_markers(self, member, project):
        Note.objects.create(project=project, day=DAY, text="Launch")
        chart = chart_of(member.get(url_of("overview", project, query={"metric": "lcp_p75"})))
        assert chart["series"][0]["values"][9:13] == [None, 1000, 4096, None]
        assert chart["series"][0]["texts"][10] == "1.00 s (few samples)"
        assert [(one["bucket"], one["label"]) for one in chart["markers"]] == [(0, "Launch"), (10, "Release 2")]

    def test_the_chart_downloads(self, member, project):
        rows = download(member, url_of("overview", project, query=WEEK | {"metric": "bounce_rate"}), "chart")
        assert [rows[0], *rows[-3:]] == [
            ["Day", "Bounce rate (%)"],
            ["2026-03-08", ""],
            ["2026-03-09", "100.0"],
            ["2026-03-10", "66.6667"],
        ]

    def test_days_that_cannot_answer_are_named(self, member, project):
        summarise(project)
        StoredDay.objects.filter(project=project, day=EVE).update(sealed=True)
        did = ["did", ["page", "is", ["/"]]]
        assert "leave out 1 day (9 Mar 2026)" in text_of(member.get(url_of("overview", project, did, query=WEEK)))

    def test_a_day_that_keeps_only_totals_is_charted_whole(self, member, project):
        summarise(project)
        StoredDay.objects.filter(project=project).update(sealed=True)
        assert chart_of(member.get(url_of("overview", project)))["series"][0]["values"] == [3]

    def test_one_stopped_query_leaves_the_rest_of_the_page(self, member, project, monkeypatch):
        def run(query, real=engine.run):
            if "source" in query.dimensions:
                raise QueryTooSlow("The query was stopped.")
            return real(query)

        monkeypatch.setattr(engine, "run", run)
        page = member.get(url_of("overview", project))
        assert "The query was stopped." in text_of(page)
        assert len(table_of(page, "page")) == 2

    def test_places_are_credited_or_said_to_be_missing(self, member, project, monkeypatch):
        assert "Places and networks are missing" in text_of(member.get(url_of("overview", project)))
        monkeypatch.setattr(geoip, "status", lambda: geoip.Status(True, True, True, False))
        page = member.get(url_of("overview", project))
        assert link_to(page, "IP Geolocation by DB-IP") == "https://db-ip.com"
        assert "missing" not in text_of(page)


@pytest.mark.parametrize(("day", "hours"), [("2026-03-29", 23), ("2026-10-25", 25)])
def test_a_day_on_which_the_clock_changes(make_project, store, day, hours):
    project = make_project(timezone="Europe/Berlin")
    load(project, [line(f"{day}T{hour:02}:30Z", who=hour) for hour in range(3)])
    chart = chart_of(client_as(project).get(url_of("overview", project, query={"from": day, "to": day})))
    assert (len(chart["ticks"]), len(set(chart["bounds"])), sum(chart["series"][0]["values"])) == (hours, hours + 1, 3)


def test_open_incidents_come_before_those_of_the_period_and_a_share_link_sees_none(member, project, client):
    def incident(name, start, end):
        project.incidents.create(kind="monitor", name=name, details={}, started_at=start, ended_at=end)

    url = url_of("overview", project)
    incident("Long ago", "2026-03-01T10:00Z", "2026-03-01T11:00Z")
    assert "Incident:" not in text_of(member.get(url))
    incident("Shop", "2026-03-09T23:00Z", "2026-03-10T01:00Z")
    assert "Incident: Shop , 9 Mar 2026, 23:00 , for 2 h." in text_of(member.get(url))
    incident("API", "2026-04-01T10:00Z", None)
    assert "Open incident: API , since 1 Apr 2026" in text_of(member.get(url))
    session = client.session
    session[f"share:{project.public_id}"] = ShareLink.objects.create(project=project, name="Public").token
    session.save()
    assert "ncident" not in text_of(client.get(url))


def test_goals_are_fetched_apart(member, project):
    load(project, [line("10:00", "/thanks"), line("10:00", who=1)])
    project.goals.create(name="Thanked", kind="page", value="/thanks")
    assert "Thanked" not in member.get(url_of("overview", project)).text
    part = member.get(url_of("overview", project, query={"part": "goals"}))
    assert (table_of(part, "goals"), "<html" in part.text) == ([["Thanked", "/thanks", "1", "1", "50%"]], False)
