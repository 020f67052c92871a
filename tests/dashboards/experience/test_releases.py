import pytest

from tests.support.pages import download, link_to, table_of, text_of, url_of
from tests.support.traffic import PAGEVIEW, error, line, load, request, vital

MARCH = {"from": "2026-03-01", "to": "2026-03-31"}


@pytest.fixture
def site(project, store):
    def views(day, release, lcp, call, broken):
        events = [PAGEVIEW, vital("LCP", lcp), request("/cart", call, status=200)]
        return [
            line(f"2026-03-{day}T10:00:00Z", "/", *events, *[error("Boom")] * (who < broken), who=who, release=release)
            for who in range(20)
        ]

    load(project, views("02", "9.0", 512, 50, 1) + views("05", "10.0", 1024, 100, 0) + views("10", "0.1", 2048, 400, 5))
    return project


def test_the_latest_release_stands_beside_the_one_before(site, member):
    page = member.get(url_of("releases", site, query=MARCH))
    assert [(row[0], row[1], row[-1]) for row in table_of(page, "releases")] == [
        ("0.1", "10 Mar 2026", "25%"),
        ("10.0", "5 Mar 2026", "0%"),
        ("9.0", "2 Mar 2026", "5%"),
    ]
    figures = {name: cells for name, *cells in table_of(page, "figures")}
    assert figures["LCP p75"] == ["1.02 s (good)", "2.05 s (good)", "↑ 100%"]
    assert figures["INP p75"] == ["–", "–", ""]
    assert table_of(page, "errors") == [["TypeError: Boom", "0%", "25%", "↑ 25 pt"]]
    assert table_of(page, "endpoints") == [["example.com/cart", "100 ms", "400 ms", "↑ 300%"]]
    assert download(member, url_of("releases", site, query=MARCH), "endpoints") == [
        ["Endpoint", "10.0", "0.1"],
        ["example.com/cart", "100.0", "400.0"],
    ]
    assert table_of(member.get(link_to(page, "10.0")), "errors") == [["TypeError: Boom", "5%", "0%", "↓ 5 pt"]]


def test_the_comparison_reaches_back_for_the_release_before(site, member):
    page = member.get(url_of("releases", site))
    assert [row[0] for row in table_of(page, "releases")] == ["0.1"]
    assert table_of(page, "figures")[0] == ["Visits", "20", "20", ""]
    assert "Over 5 Mar – 10 Mar 2026" in text_of(page)


def test_a_site_without_releases_is_told_how_to_name_them(project, member):
    load(project, [line("10:00")])
    assert "data-release" in text_of(member.get(url_of("releases", project)))
