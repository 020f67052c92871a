import pytest

from ingest import buffers, endpoint
from ingest.hit import Custom, Engagement, PageView, decode_hit
from ingest.plausible import endpoint as plausible
from ingest.registry import Registry
from ingest.tally import Tally
from raah.projects.models import Team
from tests.support.intake import post

PAGEVIEW = {"name": "pageview", "url": "https://example.com/pricing", "domain": "example.com"}


class ListBuffer(list):
    def append(self, hits):
        self.extend(decode_hit(hit) for _, hit in hits)


@pytest.fixture(autouse=True)
def hits(monkeypatch, project):
    monkeypatch.setattr(plausible, "registry", Registry())
    monkeypatch.setattr(endpoint, "tally", Tally())
    buffer = ListBuffer()
    monkeypatch.setattr(buffers, "get_buffer", lambda: buffer)
    return buffer


def send(body, **environ):
    return post(body, app=plausible.plausible_app, **environ)


def test_a_page_view_takes_the_usual_steps(project, hits):
    answer = send(PAGEVIEW | {"referrer": "https://www.google.com/"}, HTTP_ACCEPT_LANGUAGE="de-DE,de;q=0.9")
    assert answer == (202, {"Content-Type": "text/plain", "Access-Control-Allow-Origin": "*"}, "ok")
    (hit,) = hits
    assert (hit.project, hit.page.page, hit.events) == (project.pk, "/pricing", [PageView(0)])
    assert (hit.source.source, hit.device.browser, hit.language) == ("Google", "Chrome", "de")


@pytest.mark.parametrize(
    ("fields", "stored"),
    [
        ({"p": {"plan": "Pro", "seats": 3, "a": None, "b": "", "c": [1]}}, Custom(0, "Buy", {"plan": "Pro", "seats": "3"})),
        ({"m": '{"plan": "Pro"}'}, Custom(0, "Buy", {"plan": "Pro"})),
        ({"props": "{broken"}, Custom(0, "Buy")),
        ({"$": {"currency": "eur", "amount": "19.90"}}, Custom(0, "Buy", {}, 19.9, "EUR")),
        ({"revenue": '{"currency": "USD", "amount": 5}'}, Custom(0, "Buy", {}, 5, "USD")),
        ({"$": {"amount": "many"}}, Custom(0, "Buy")),
        ({"n": 404}, Custom(0, "404")),
        ({"n": "engagement", "e": 3200, "sd": 104}, Engagement(0, 3200, 100, adds=True)),
        ({"n": "engagement", "e": 3200, "sd": None}, Engagement(0, 3200, None, adds=True)),
    ],
)  # fmt: skip
def test_events(hits, fields, stored):
    assert send({"n": "Buy", "u": "https://example.com/", "d": "example.com"} | fields).status == 202
    assert hits[0].events == [stored]


@pytest.mark.parametrize(
    ("fields", "page"),
    [
        ({"url": "https://example.com/app#/inbox"}, "/app"),
        ({"url": "https://example.com/app#/inbox", "h": 1}, "/app#/inbox"),
        ({"url": "app://localhost/login"}, "/login"),
        ({"domain": "WWW.Example.com"}, "/pricing"),
        ({"domain": "https://example.com/blog"}, "/pricing"),
    ],
)
def test_pages_and_spellings_of_the_domain(hits, fields, page):
    send(PAGEVIEW | fields)
    assert [hit.page[:2] for hit in hits] == [("example.com", page)]


def test_each_listed_project_gets_the_event_once(project, make_project, hits):
    blog = make_project(domains=["blog.example.com"])
    domains = "blog.example.com, example.com,www.example.com,unknown.example"
    answer = send(PAGEVIEW | {"url": "https://blog.example.com/", "domain": domains})
    assert (answer.status, answer.headers["X-Plausible-Dropped"]) == (202, "1")
    assert [hit.project for hit in hits] == [blog.pk, project.pk]


def test_a_newer_project_cannot_take_a_domains_events(project, make_project, hits):
    other = make_project(team=Team.objects.create(name="Other"), domains=["example.com", "shop.example.com"])
    for domain in ("example.com", "shop.example.com", other.public_id):
        send(PAGEVIEW | {"domain": domain})
    assert [hit.project for hit in hits] == [project.pk, project.pk, other.pk]


def test_a_dropped_event_is_answered_as_plausible_does(hits):
    answer = send(PAGEVIEW, HTTP_USER_AGENT="curl/8.5.0")
    assert (answer.status, answer.headers["X-Plausible-Dropped"], hits) == (202, "1", [])


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"[]", 400, "must be an object"),
        (PAGEVIEW | {"name": None}, 400, "field name (or n) is missing"),
        (PAGEVIEW | {"url": "/pricing"}, 400, "not an absolute URL"),
        (PAGEVIEW | {"domain": "example.com," * 11}, 400, "more than 10 sites"),
        (PAGEVIEW | {"domain": "unknown.example"}, 404, "No project has this domain"),
        (PAGEVIEW | {"domain": "[broken"}, 404, "No project has this domain"),
        (PAGEVIEW | {"url": "https://other.example/"}, 403, "other.example is not one of"),
    ],
)
def test_refusals_name_the_cause(hits, body, status, words):
    answer = send(body)
    assert (answer.status, hits) == (status, [])
    assert words in answer.body["detail"]


def test_json_senders_get_their_preflight():
    answer = send(b"", REQUEST_METHOD="OPTIONS")
    assert (answer.status, answer.headers["Access-Control-Allow-Headers"]) == (204, "*")
