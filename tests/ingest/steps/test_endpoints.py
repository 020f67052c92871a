from ingest.steps import endpoints
from tests.support.intake import hit_of
from tests.support.traffic import request


def endpoint_on(page, url):
    return hit_of(page, request(url, 1)).events[0].endpoint


def test_a_relative_url_follows_the_pages_path_however_long_its_query():
    assert endpoint_on(f"/shop/cart?{'a/' * 5000}", "../api/7") == "example.com/api/:id"
    assert endpoint_on(f"https://example.com?{'a' * 5000}", "api") == "example.com/api"


def test_a_very_long_page_is_not_read_again_for_each_event(monkeypatch):
    parse, read = endpoints.parse_url, []
    monkeypatch.setattr(endpoints, "parse_url", lambda url: read.append(len(url)) or parse(url))
    assert endpoint_on("/a" * 100_000, "x") == "example.com" + "/a" * 500
    assert read[0] <= endpoints.MAX_BASE + 1
