import pytest

from raah.store import summaries
from tests.support.pages import link_to, table_of, url_of
from tests.support.server import CHROME
from tests.support.traffic import FIREFOX, PAGEVIEW, line, load, request

CHAT = "https://chat.example.net/widget.js"


def script(url, duration=200, **fields):
    return request(url, duration, "script", **fields)


@pytest.fixture(params=["rows", "summaries"])
def site(project, store, request):
    project.first_party_hosts = ["js.stripe.com"]
    project.save()
    load(project, [view for agent in (CHROME, FIREFOX) for view in views(agent)])
    if request.param == "summaries":
        summaries.summarise(project)
    return project


def views(agent):
    blocks = [{"type": "blocking", "url": url, "ms": 300} for url in (CHAT, "/own.js")] * (agent == CHROME)
    analytics = [script(f"https://{host}.google-analytics.com/a.js", 96, bytes=10_000) for host in ("www", "ssl")]
    stripe = [script("https://js.stripe.com/v3", bytes=1), request("https://api.stripe.com/pay", 80)]
    return [
        line("10:00", "/help", PAGEVIEW, script(CHAT), *blocks, *analytics, agent=agent),
        line("10:01", "/", PAGEVIEW, *analytics, script("https://cdn.example.com/own.js"), agent=agent),
        line("10:02", "/pay", PAGEVIEW, *stripe, agent=agent),
        line("10:03", "/plain", agent=agent),
    ]


def test_each_vendor_has_its_cost_per_view(site, member):
    assert table_of(member.get(url_of("third_parties", site)), "parties") == [
        # Firefox's view, which cannot report blocking, does not halve the figure.
        ["chat.example.net", "300 ms", "300 ms", "25%", "2", "200 ms", "–"],
        # A view with two of its hosts counts once.
        ["Google Analytics", "0 ms", "0 ms", "50%", "8", "96 ms", "20 kB"],
        # The owner has claimed the host of its script.
        ["Stripe", "–", "–", "25%", "2", "–", "–"],
    ]


def test_blocking_is_unknown_where_no_browser_measures_it(site, member):
    rows = table_of(member.get(url_of("third_parties", site, ["browser", "is", ["Firefox"]])), "parties")
    assert [row[1:3] for row in rows] == [["–", "–"]] * 3


def test_a_party_opens_to_its_scripts_pages_and_visits(site, member):
    page = member.get(link_to(member.get(url_of("third_parties", site)), "chat.example.net"))
    assert [[row[0], row[3]] for row in table_of(page, "parties")] == [["chat.example.net", "25%"]]
    assert table_of(page, "script") == [["chat.example.net/widget.js", "300 ms", "1"]]
    assert table_of(page, "page") == [["/help", "300 ms", "1"]]
    assert [row[4] for row in table_of(member.get(link_to(page, "Blocked visits")), "visits")] == ["Chrome, Windows"]
