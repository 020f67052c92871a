from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.intake import event_of, hit_of

UUID = "3f2b8c1e-9d4a-4e6f-8a7b-0c1d2e3f4a5b"


def request(url, **fields):
    return event_of({"type": "request", "kind": "api", "url": url, "duration": 1}, **fields)


@pytest.mark.parametrize(
    ("url", "page"),
    [
        ("https://example.com", "/"),
        ("https://example.com?a=/b", "/"),
        ("/caf%C3%A9", "/café"),
        ("/café/", "/café"),
        ("/a%2520b", "/a%20b"),
        ("/a+b", "/a+b"),
        ("/100%", "/100%"),
        ("/caf%E9", "/caf%E9"),
        ("/a?b=1#c", "/a"),
        ("/a#c?b=1", "/a"),
        ("/a;jsessionid=0AB12F", "/a;jsessionid=[token]"),
        ("/" + "é/" * 3000, ("/é" * 500)),
    ],
    ids=lambda text: text[:30],
)
def test_a_page_is_its_path_decoded_once(url, page):
    assert hit_of(url).page.page == page


@given(st.text(st.characters(exclude_characters="@\0/%=: ", exclude_categories=["Cs"]), min_size=1, max_size=15))
def test_any_encoded_path_comes_back(text):
    assert hit_of(f"/{quote(text)}/?q=1").page.page == f"/{text}"


@pytest.mark.parametrize(
    ("url", "page"),
    [
        ("/app/#/inbox/?filter=new", "/app#/inbox"),
        ("/app?x=1#/", "/app"),
        ("/#/caf%C3%A9", "/#/café"),
        ("/cb#access_token=abcd1234&state=xyz", "/cb"),
        ("/cb#/done&code=abcd1234", "/cb#/done"),
    ],
)
def test_hash_routing(url, page):
    assert hit_of(url, hash=True).page.page == page


@pytest.mark.parametrize("host", ["bücher.example", "XN--BCHER-KVA.example.:8443", "u:p@b%C3%BCcher.example"])
def test_a_host_has_one_spelling(host):
    stored = hit_of(f"https://{host}/", settings={"domains": ["xn--bcher-kva.example"]})
    assert stored.page.hostname == "xn--bcher-kva.example"


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("/users/17/posts/4", "/users/:id/posts/:id"),
        (f"/users/{UUID}", "/users/:id"),
        ("/users/507f1f77bcf86cd799439011", "/users/:id"),
        ("/v2/decade/17a", "/v2/decade/17a"),
        ("/org/acme", "/org/:org"),
        ("/org/acme/issues/7", "/org/:org/issues/:id"),
        ("/org/acme/repo/raah", "/org/:org/repo/:repo"),
        ("/org/new", "/org/new"),
        ("/org", "/org"),
        ("/shop/socks", "/shop/socks"),
    ],
)
def test_routes_and_endpoints_name_what_varies(path, pattern):
    settings = {"path_patterns": ["/org/:org", "/org/new", "/org/:org/repo/:repo", "other.test/shop/:item"]}
    assert hit_of(path, settings=settings).page[1:] == (path, pattern)
    assert request(f"https://api.example.com{path}/?t=1#x", settings=settings).endpoint == f"api.example.com{pattern}"


def test_a_pattern_may_name_its_host():
    settings = {"path_patterns": ["other.test/shop/:item"]}
    assert request("https://other.test/shop/socks", settings=settings).endpoint == "other.test/shop/:item"


def test_a_frameworks_route_wins():
    assert hit_of("/blog/17", route="/blog/[slug]").page.route == "/blog/[slug]"
    assert hit_of("/blog/17", route="/:lang?/blog/:id").page.route == "/:lang?/blog/:id"
    assert hit_of("/blog/17", route="/blog/17?code=abc").page.route == "/blog/17"


def test_a_relative_url_is_on_the_pages_host():
    assert request("/api/cart/7?x=1").endpoint == "example.com/api/cart/:id"


@pytest.mark.parametrize(
    ("host", "vendor"),
    [("www.googletagmanager.com", "Google Tag Manager"), ("js.stripe.com", "Stripe"), ("cdn.unheard-of.test", "")],
)
def test_vendors(host, vendor):
    assert request(f"https://{host}/a.js").vendor == vendor
    blocking = event_of({"type": "blocking", "url": f"https://{host}/a.js?id=1", "ms": 60})
    assert (blocking.script, blocking.host, blocking.vendor) == (f"{host}/a.js", host, vendor)
