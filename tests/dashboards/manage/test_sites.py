import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from raah.projects.models import Project, Team
from raah.stats import sites
from tests.support import traffic
from tests.support.people import client_as, client_of, make_user


def names(response):
    return [row["project"].name for row in response.context["rows"]]


@pytest.fixture
def three_sites(make_project):
    now = timezone.now()
    busy, slow = make_project(name="Busy"), make_project(name="Slow", domains=["example.com", "xn--bcher-kva.example"])
    make_project(name="Asleep")
    traffic.load(busy, [traffic.line(now, "/", traffic.PAGEVIEW, traffic.vital("LCP", 500), who=n) for n in range(3)])
    traffic.load(
        slow, [traffic.line(now, "/", traffic.PAGEVIEW, traffic.vital("LCP", 6000), traffic.error("x", count=7))]
    )


def test_each_site_shows_its_trend_vitals_and_errors(team, three_sites):
    busy, slow, asleep = client_as(team).get("/").context["rows"]
    assert (busy["figures"][0], slow["figures"][0], slow["figures"][-1]) == ("3", "1", "7")
    assert "rated-good" in busy["figures"][1]
    assert "rated-bad" in slow["figures"][1]
    assert "unknown" in asleep["figures"][1]
    assert (bool(busy["trend"]), bool(asleep["trend"])) == (True, False)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("sort=name", ["Asleep", "Busy", "Slow"]),
        ("sort=lcp_p75", ["Slow", "Busy", "Asleep"]),
        ("q=BÜCHER", ["Slow"]),
        ("team=0", []),
        ("sort=x&days=-1&page=x", ["Busy", "Slow", "Asleep"]),
    ],
)
def test_sorting_and_searching(team, three_sites, query, expected):
    assert names(client_as(team).get(f"/?{query}")) == expected


def test_500_sites_take_one_report_and_as_many_queries_as_one(project, monkeypatch):
    client, reports, report = client_of(make_user(is_admin=True)), [], sites.report
    monkeypatch.setattr(sites, "report", lambda *arguments: reports.append(1) or report(*arguments))
    with CaptureQueriesContext(connection) as queries:
        client.get("/")
    for_one = len(queries)
    teams = Team.objects.bulk_create(Team(name=f"Team {number}") for number in range(50))
    Project.objects.bulk_create(
        Project(pk=9_000_000 + n, team=teams[n % 50], name=f"Site {n}", domains=["example.com"]) for n in range(499)
    )
    with CaptureQueriesContext(connection) as queries:
        assert "451–500 of 500" in client.get("/?page=10").text
    assert (len(queries), len(reports)) == (for_one, 2)
