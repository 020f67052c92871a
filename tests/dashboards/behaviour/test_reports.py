import pytest
from django.db import connection as database
from django.test.utils import CaptureQueriesContext

from dashboards.behaviour.reports import GROUPS
from dashboards.models import Funnel, Goal
from dashboards.parts import state
from ingest.hit import Place
from raah.stats.dimensions import DIMENSIONS
from raah.store import connection
from tests.support.pages import download, link_to, table_of, text_of, url_of
from tests.support.traffic import PAGEVIEW, custom, error, hits_of, line, load, load_hits, vital

REPORTED = [name for names in GROUPS.values() for name in names]


def names(page, id="page"):
    return [row[0] for row in table_of(page, id)]


def paid(amount, currency):
    return custom("Buy") | {"revenue": {"amount": amount, "currency": currency}}


def test_every_dimension_of_visits_has_a_table(member, project):
    expected = {name for name, one in DIMENSIONS.items() if "traffic" in one.groups and not one.time_unit}
    assert set(REPORTED) == expected - {"event", "currency", "release"}
    load(project, [line("10:00")])
    for dimension in REPORTED:
        (row,) = table_of(member.get(url_of("report", project, dimension=dimension)), dimension)
        assert "1" in row, dimension
    assert member.get(url_of("report", project, dimension="status")).status_code == 404


def test_searching_sorting_paging_and_downloading(member, project, monkeypatch):
    load(
        project,
        [
            line("10:00", f"/p{n:02}", PAGEVIEW, *[vital("LCP", 10 * 2 ** (n % 10))] * (n < 10), who=n)
            for n in range(60)
        ],
    )
    url = url_of("reports", project)
    first = member.get(url)
    second = member.get(link_to(first, "Next"))
    assert names(first) + names(second) == [f"/p{n:02}" for n in range(60)]
    assert "Next" not in text_of(second)

    slowest = member.get(link_to(second, "LCP p75"))
    assert names(slowest)[:2] == ["/p09", "/p08"]
    assert names(member.get(link_to(slowest, "LCP p75")))[:2] == ["/p00", "/p01"]
    assert names(member.get(f"{url}&page.search=P5")) == [f"/p5{n}" for n in range(10)]
    assert "No row contains “%”" in text_of(member.get(f"{url}&page.search=%25"))

    monkeypatch.setattr(state, "MAX_ROWS", 25)
    header, *rows = download(member, f"{url}&page.page=2", "page")
    assert [row[0] for row in rows] == names(first) + names(second)
    assert (rows[1][header.index("LCP p75 (ms)")], rows[59][header.index("LCP p75 (ms)")]) == ("20.0", "")


def test_places_of_one_name_stay_apart_and_countries_are_on_the_map(member, project):
    hits = hits_of(project, [line("10:00", who=who) for who in range(4)])
    for hit, country in zip(hits, ["FR", "FR", "US", "SG"], strict=True):
        hit.place = Place(country, "", "Paris" if country != "SG" else "")
    load_hits(project, hits)
    cities = member.get(url_of("report", project, dimension="city"))
    assert [row[:3] for row in table_of(cities, "city")] == [
        ["Paris", "France", "2"],
        ["(unknown)", "Singapore", "1"],
        ["Paris", "United States", "1"],
    ]
    assert len(table_of(member.get(link_to(cities, "Paris")), "city")) == 1
    countries = member.get(url_of("report", project, query={"country.search": "united"}, dimension="country"))
    assert names(countries, "country") == ["United States"]
    assert 'class="shade-5" data-tip="France: 2 visitors"><use href' in countries.text
    assert 'data-tip="Singapore: 1 visitor"><circle' in countries.text


def test_campaigns_show_outcomes_beside_experience(member, project):
    Goal.objects.create(project=project, name="Bought", value="Buy")
    load(project, [
        line("10:00", "/?utm_campaign==spring", PAGEVIEW, vital("LCP", 4096), error("x"), who=1),
        line("10:00", "/?utm_campaign==spring", PAGEVIEW, {"type": "engagement", "ms": 8000}, who=2),
        line("10:00", "/?utm_campaign=brand", who=3),
        line("10:01", "/pay", PAGEVIEW, paid(20, "EUR"), paid(5.5, "EUR"), paid(7, "USD"), who=3),
        line("10:00", "/", PAGEVIEW, paid(100, "EUR"), who=4),
    ])  # fmt: skip
    url = url_of("campaigns", project)
    page = member.get(url)
    assert table_of(page, "campaigns") == [
        ["=spring", "2", "2", "100%", "8 s", "0", "0%", "–", "4.10 s (poor)", "50%"],
        ["brand", "1", "1", "0%", "–", "1", "100%", "25.50", "–", "0%"],
    ]
    assert names(member.get(link_to(page, "Conversions")), "campaigns") == ["brand", "=spring"]
    assert table_of(member.get(link_to(page, "USD")), "campaigns")[1][7] == "7.00"
    assert download(member, url, "campaigns")[1][0] == "'=spring"
    # The purchase was on another page than the one filtered by.
    assert table_of(member.get(url_of("campaigns", project, ["page", "is", ["/"]])), "campaigns")[1][5] == "1"


@pytest.mark.parametrize("name", ["overview", "reports", "campaigns", "goals", "funnels", "journeys"])
def test_no_page_s_queries_grow_with_its_rows(member, project, monkeypatch, name):
    asked = []
    monkeypatch.setattr(connection, "report", lambda *query, real=connection.report: asked.append(1) or real(*query))

    def queries_with(numbers):
        load(
            project,
            [
                line(
                    f"10:0{step}",
                    f"{path}?utm_campaign=c{n}",
                    PAGEVIEW,
                    vital("LCP", 9),
                    error("x"),
                    paid(1, "EUR"),
                    custom(f"E{n}"),
                    who=n,
                    language=f"a{chr(97 + n)}",
                )
                for n in numbers
                for step, path in enumerate(["/", f"/p{n}"])
            ],
        )
        for n in numbers:
            Goal.objects.create(project=project, name=f"Event {n}", value=f"E{n}")
            Goal.objects.create(project=project, name=f"Page {n}", kind="page", value=f"/p{n}*")
            Funnel.objects.create(
                project=project, name=f"Funnel {n}", steps=[["page", "is", ["/"]], ["event", "is", ["Buy"]]]
            )
        asked.clear()
        with CaptureQueriesContext(database) as relational:
            assert member.get(url_of(name, project, query={"split": "language"})).status_code == 200
        return len(asked), len(relational)

    assert queries_with([0]) == queries_with(range(1, 8))
