import pytest
from django.utils import timezone

from raah.store import summaries
from tests.support.pages import download, link_to, table_of, text_of, url_of
from tests.support.traffic import CHROME, DAY, FIREFOX, IPHONE, PAGEVIEW, line, load, request

PHASES = {"dns": 0, "tcp": 10, "tls": 20, "ttfb": 60, "download": 10}


@pytest.fixture
def site(project, store):
    def call(who, url, duration, kind="api", release="1.0", **fields):
        return line("10:00", f"/from/{who}", PAGEVIEW, request(url, duration, kind, **fields), who=who, release=release)

    load(
        project,
        [
            *(call(who, f"/orders/{who}", 100, method="GET", status=200, **PHASES) for who in range(8)),
            call(8, "/orders/8", 2048, release="1.1", method="GET", status=200, **PHASES),
            call(9, "/orders/9", 50, method="GET", status=0),
            *(call(who, "/graphql", 30, method="POST", operation="Search", status=200) for who in (10, 11, 12)),
            *(call(who, "/graphql", 40, method="POST", operation="Pay", status=200, failed=True) for who in (13, 14)),
            call(15, "https://other.example.net/rates", 64),
            call(16, "/home", 320, "document", status=200, **PHASES),
        ],
    )
    summaries.summarise(project)
    return project


def test_endpoints_are_listed_with_their_methods_and_operations(site, member):
    assert [row[:6] for row in table_of(member.get(url_of("network", site)), "endpoint")] == [
        ["GET example.com/orders/:id", "10", "100 ms", "2.05 s", "2.05 s", "10%"],
        ["POST example.com/graphql Search", "3", "30 ms", "30 ms", "30 ms", "0%"],
        ["POST example.com/graphql Pay", "2", "40 ms", "40 ms", "40 ms", "100%"],
        ["other.example.net/rates", "1", "64 ms", "64 ms", "64 ms", "–"],
    ]
    header, first, *_ = download(member, url_of("network", site, query={"endpoint.sort": "-error_rate"}), "endpoint")
    assert (header[:4], first[:4]) == (
        ["Endpoint", "Method", "Operation", "Requests"],
        ["example.com/graphql", "POST", "Pay", "2"],
    )


def test_an_endpoint_opens_to_its_phases_breakdowns_and_visits(site, member):
    page = member.get(link_to(member.get(url_of("network", site)), "GET example.com/orders/:id"))
    assert "DNS 0 ms TCP 10 ms TLS 20 ms Waiting 60 ms Download 10 ms" in text_of(page)
    assert "Timing-Allow-Origin" not in page.text  # its one request without phases failed
    assert [row[:2] for row in table_of(page, "status")] == [["200", "9"], ["0 (network failure)", "1"]]
    by_release = member.get(f"{page.wsgi_request.get_full_path()}&outcome.tab=release")
    assert table_of(by_release, "release")[1][:3] == ["1.1", "1", "2.05 s"]
    for label, entry in (("Slow", "/from/8"), ("Failed", "/from/9")):
        assert [row[0] for row in table_of(member.get(link_to(page, label)), "visits")] == [entry]


def test_hidden_phases_are_explained_and_not_drawn(site, member):
    page = member.get(url_of("network", site, ["endpoint", "is", ["other.example.net/rates"]]))
    assert "100% of these requests have no phases" in text_of(page)
    assert "Timing-Allow-Origin" in page.text
    assert "share-bar" not in page.text


def test_documents_have_the_same_page(site, member):
    listed = member.get(link_to(member.get(url_of("network", site)), "Documents (1)"))
    opened = member.get(url_of("network", site, ["endpoint", "is", ["example.com/home"]]))
    for page in (listed, opened):
        assert [row[:3] for row in table_of(page, "endpoint")] == [["example.com/home", "1", "320 ms"]]


def test_held_back_events_are_named_where_they_are_missing(site, member):
    for detail, events in (("request", 1200), ("error", 7)):
        site.intake_counts.create(day=DAY, reason="capped", detail=detail, events=events, last_seen=timezone.now())
    for name in ("network", "third_parties", "errors"):
        text = text_of(member.get(url_of(name, site)))
        assert ("held back 1,200 requests" in text, "held back 7 errors" in text) == (
            name != "errors",
            name == "errors",
        )
    assert "held back" not in text_of(
        member.get(url_of("network", site, query={"from": "2026-03-11", "to": "2026-03-12"}))
    )


def test_audiences_are_ranked_by_p95_with_the_barely_sampled_last(member, project):
    calls = [(CHROME, 100)] * 30 + [(FIREFOX, 900)] * 20 + [(IPHONE, 5000)]
    load(project, [line("10:00", "/", PAGEVIEW, request("/cart", ms), agent=agent) for agent, ms in calls])
    page = member.get(url_of("network", project, query={"audience.tab": "browser"}))
    assert [row[0] for row in table_of(page, "browser")] == ["Firefox", "Chrome", "Safari"]
    page = member.get(url_of("network", project, query={"audience.tab": "browser", "browser.sort": "duration_p99"}))
    assert [row[0] for row in table_of(page, "browser")] == ["Chrome", "Firefox", "Safari"]
