import json
import time

import pytest

from tests.support.browser import Reply
from tests.support.server import eventually


def without_ages(body):
    return body | {"events": [event | {"age": None} for event in body["events"]]}


@pytest.mark.parametrize("status", [0, 503])
def test_a_failed_send_is_repeated_under_the_same_number(visit, collector, status):
    collector.replies = [Reply(status=status)]
    visit.open()
    eventually(lambda: collector.attempts)
    visit.mark()
    failed, repeated, later = collector.attempts[:3]

    assert without_ages(failed) == without_ages(repeated)
    assert repeated["events"][0]["age"] >= failed["events"][0]["age"] + 1000
    assert (repeated["seq"], later["seq"]) == (0, 1)
    visit.flush()
    assert collector.events("error") == collector.events("request", kind="api") == []


def test_it_waits_as_long_as_the_server_asks(visit, collector):
    collector.replies = [Reply(status=429, headers={"Retry-After": "2"})]
    started = time.monotonic()
    visit.open().mark()

    assert time.monotonic() - started >= 2
    assert len(collector.attempts) == len(collector.bodies) + 1


def test_events_from_a_time_offline_arrive_later(new_page, site, collector):
    page = new_page()
    site.add("/", collector.tag())
    with page.expect_request_finished(lambda request: "ingest" in request.url):
        page.goto(site.url())
    page.context.set_offline(True)
    with page.expect_event("requestfailed"):
        page.evaluate("raah.track('In a tunnel')")
    page.context.set_offline(False)

    assert collector.wait("custom")[0]["age"] >= 1000


def test_a_refusal_is_shown_and_not_repeated(visit, collector):
    collector.replies = [Reply('{"error": "unknown_project"}', 404)]
    visit.open()
    eventually(lambda: collector.attempts)
    visit.mark()

    assert [body["seq"] for body in collector.attempts] == [0, 1]
    assert visit.warnings == ['Raah: {"error": "unknown_project"}']


def test_views_and_vitals_survive_leaving_with_more_than_keepalive_allows(visit, collector):
    spy = """<script>const real = fetch; fetch = (url, init) => {
        if (init.keepalive && window.leaving) sessionStorage.bytes = Number(sessionStorage.bytes ?? 0) + new Blob([init.body]).size;
        return real(url, init);
    }</script>"""
    visit.open(head=spy).run("observed('largest-contentful-paint')")
    visit.mark()
    # 100 KiB in UTF-8, but only a third of that in characters.
    visit.run("""addEventListener("pagehide", () => {}); addEventListener("beforeunload", () => {
        window.leaving = true;
        for (let n = 0; n < 28; n++) raah.error({message: `${n}`, stack: "語".repeat(1200)});
    })""")
    visit.page.goto(visit.site.url("/away", "example.com"))

    collector.wait("engagement")
    collector.wait("vital", name="LCP")
    assert 30_000 < visit.run("Number(sessionStorage.bytes)") <= 65_536


def test_a_large_queue_leaves_early_in_small_requests(visit, collector):
    visit.open().run("for (let n = 0; n < 600; n++) raah.track('Row', {n, text: 'é'.repeat(100)})")

    assert [event["props"]["n"] for event in collector.wait("custom", 600)] == list(range(600))
    assert max(len(json.dumps(body, ensure_ascii=False).encode()) for body in collector.bodies) < 20_000


def test_it_gets_through_when_the_page_has_used_up_keepalive(visit, site, collector):
    site.add("/hog", delay=30)
    visit.open(head="<script>fetch('/hog', {method: 'POST', keepalive: true, body: 'x'.repeat(65_500)})</script>")

    assert collector.wait("pageview")


def test_data_api_names_another_address(visit, site, collector):
    site.add("/stats/in", collector.ingest)
    visit.open(tag="data-api=/stats/in").flush()

    assert collector.pages() == ["/"]
    assert [request.path for request in collector.requests] == ["/script.js"]
    assert collector.events("request", kind="api") == []


def test_what_the_page_tracks_as_it_is_left_still_arrives(visit, collector):
    visit.open().run(
        """for (const type of ["pagehide", "visibilitychange"]) addEventListener(type, () => raah.track(type))"""
    )
    visit.page.goto("about:blank")

    assert {event["name"] for event in collector.wait("custom", 2)} == {"pagehide", "visibilitychange"}


def test_a_steady_trickle_is_batched(visit, collector):
    visit.open().run("""new Promise(done => {
        let left = 200;
        const timer = setInterval(() => left-- ? raah.error("Again") : done(clearInterval(timer)));
    })""")
    visit.flush()

    assert sum(error["count"] for error in collector.events("error")) == 200
    assert len(collector.bodies) < 8
