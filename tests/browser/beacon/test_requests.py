import threading

import pytest

from tests.support.browser import Reply
from tests.support.server import eventually

PHASES = {"dns", "tcp", "tls", "ttfb", "download"}
OPEN_TO_ALL = {"Access-Control-Allow-Origin": "*"}
XHR = """<script>const xhr = (method, url, prepare = () => {}) => new Promise(done => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.onloadend = () => done(request.status);
    request.send();
    prepare(request);
})</script>"""


def by_path(events):
    assert len({event["url"] for event in events}) == len(events)
    return {"/" + event["url"].split("/", 3)[3]: event for event in events}


def timed(visit, path):
    visit.run("path => observed('resource', entry => entry.name.includes(path))", path)


@pytest.mark.parametrize(
    "call", ["fetch('/cart?token=secret#x', {method: 'put'}).then(r => r.text())", "xhr('put', '/cart?token=secret#x')"]
)
def test_a_request_has_its_method_status_size_and_phases(visit, site, call):
    site.add("/cart", "12345", status=503, delay=0.1)
    visit.open(head=XHR).run(call)
    timed(visit, "/cart")
    [event] = visit.collect("request", kind="api")

    assert (event["url"], event["method"], event["status"], event["bytes"]) == (site.url("/cart"), "PUT", 503, 5)
    assert event["duration"] >= event["ttfb"] >= 99
    assert event.keys() >= PHASES


def test_the_document_has_its_phases(visit, site, collector):
    site.add("/slow", collector.tag().replace("defer", ""), status=404, delay=0.1)
    visit.open(path="/slow?q=secret")
    [event] = visit.collect("request", kind="document")

    assert (event["url"], event["status"]) == (site.url("/slow"), 404)
    assert event["duration"] >= event["ttfb"] >= 99


def test_phases_that_another_origin_hides_are_unknown(visit, site):
    site.add("/hidden", headers=OPEN_TO_ALL)
    site.add("/shown", headers=OPEN_TO_ALL | {"Timing-Allow-Origin": "*"})
    visit.open()
    for path, mode in [("/hidden", "cors"), ("/shown", "cors"), ("/opaque", "no-cors")]:
        visit.run("([url, mode]) => fetch(url, {mode}).then(r => r.text())", [site.url(path, "api.test"), mode])
        timed(visit, path)
    events = by_path(visit.collect("request", 3, kind="api"))

    assert not PHASES & events["/hidden"].keys()
    assert events["/shown"].keys() >= PHASES
    assert [event.get("status") for event in events.values()] == [200, 200, None]


def test_bodies_and_addresses_of_every_kind_pass_untouched(visit, site):
    site.add("/echo", lambda request: Reply(request.body))
    answers = visit.open().run("""async () => {
        const form = new FormData();
        form.set("card", "4242");
        const calls = [
            fetch("/echo", {method: "POST", body: form}),
            fetch(new Request("/echo", {method: "PATCH", body: "in a Request"})),
            fetch(new URL("/echo", location), {method: "POST", body: new Blob(["in a Blob"])}),
            fetch({toString: () => "/echo"}),
        ];
        return Promise.all(calls.map(call => call.then(response => response.text())));
    }""")
    events = visit.collect("request", 4, kind="api")

    assert "4242" in answers[0]
    assert answers[1:] == ["in a Request", "in a Blob", ""]
    assert sorted(event["method"] for event in events) == ["GET", "PATCH", "POST", "POST"]
    assert {event["url"] for event in events} == {site.url("/echo")}


def test_the_wrapper_hands_on_the_very_same_objects(visit):
    inner = "<script>const answer = new Response('x'); let seen; fetch = async (...args) => args[0] === '/stream' && (seen = args, answer)</script>"

    assert visit.open(head=inner).run("""async () => {
        const init = Object.freeze({method: "POST", body: new ReadableStream(), duplex: "half"});
        const response = await fetch("/stream", init);
        return response === answer && !answer.bodyUsed && seen.length === 2 && seen[1] === init && !init.body.locked;
    }""")


def test_the_wrappers_look_and_fail_like_the_originals(visit):
    describe = """<script>const describe = async () => [
        ...[fetch, XMLHttpRequest.prototype.open, XMLHttpRequest.prototype.send].map(
            method => [method.name, method.length, `${method}`.includes("[native code]")]),
        Object.keys(new XMLHttpRequest()),
        await Promise.all([fetch(), fetch("http://["), fetch(Symbol()), fetch("/", {method: "no good"})].map(
            call => call.catch(String))),
        await (async () => new XMLHttpRequest().send())().catch(String),
    ]; const before = describe()</script>"""
    visit.open(head=describe)

    assert visit.run("describe()") == visit.run("before")


def test_an_endless_stream_reaches_the_page_at_once(visit, site):
    def endless():
        yield b"data: first\n\n"
        site.closed.wait()

    site.add("/events", lambda request: Reply(endless(), headers={"Content-Type": "text/event-stream"}))
    first = visit.open().run("fetch('/events').then(r => r.body.getReader().read()).then(part => part.value.length)")

    assert first == 13
    assert visit.collect("request", kind="api")[0]["status"] == 200


def test_failures_and_time_outs_are_reported_but_cancellations_are_not(visit, site):
    site.add("/broken", status=0)
    site.add("/xhr-broken", status=0)
    for path in ["/late", "/xhr-late", "/aborted", "/xhr-aborted", "/reason"]:
        site.add(path, delay=30)
    seen = visit.open(head=XHR).run("""() => {
        const abortedWith = (url, reason) => {
            const controller = new AbortController();
            setTimeout(() => controller.abort(reason), 20);
            return fetch(url, {signal: controller.signal});
        };
        return Promise.all([
            fetch("/broken"), fetch("/late", {signal: AbortSignal.timeout(50)}), abortedWith("/aborted"),
            abortedWith("/reason", "unmounted"), xhr("GET", "/xhr-broken"),
            xhr("GET", "/xhr-late", request => { request.timeout = 50 }), xhr("GET", "/xhr-aborted", request => request.abort()),
        ].map(call => call.catch(error => error.name ?? error)));
    }""")
    events = by_path(visit.collect("request", 4, kind="api"))

    assert seen == ["TypeError", "TimeoutError", "AbortError", "unmounted", 0, 0, 0]
    assert {path: event["status"] for path, event in events.items()} == dict.fromkeys(
        ["/broken", "/late", "/xhr-broken", "/xhr-late"], 0
    )
    assert visit.crashes == []


def test_a_rejection_that_the_page_ignores_is_still_unhandled_once(visit, site):
    site.add("/broken", status=0)
    visit.open("<script>onload = () => { fetch('/broken') }</script>")
    [error] = visit.collect("error")

    assert (error["kind"], error["count"], visit.crashes) == ("rejection", 1, ["Failed to fetch"])
    assert "raah.test" not in error["stack"]


def test_a_request_that_a_navigation_cuts_off_is_not_reported(visit, site, collector):
    site.add("/slow", delay=30)
    visit.open(head=XHR).run("fetch('/slow').catch(() => {}); void xhr('GET', '/slow')")
    visit.open(path="/next").flush()
    collector.wait("engagement", 2)

    assert collector.events("request", kind="api") == []


def test_nor_is_one_that_fails_as_a_slow_navigation_starts(visit, site):
    """Firefox and Safari fail such requests at once. Here the server does, and the page stays."""
    left = threading.Event()
    site.add("/cut", lambda request: left.wait(30) and Reply(status=0))
    site.add("/stay", lambda request: left.set() or Reply(status=204))
    site.add("/broken", status=0)
    visit.open().run("""async () => {
        const cut = fetch("/cut").catch(() => {});
        await painted();
        location = "/stay";
        await cut;
        await fetch("/broken").catch(() => {});
    }""")

    assert list(by_path(visit.collect("request", kind="api"))) == ["/broken"]


def test_a_fault_in_the_beacon_leaves_requests_alone(visit, site):
    site.add("/api", "fine")
    visit.open(head=XHR).run("""() => {
        const inner = fetch;
        fetch = (...args) => inner(...args);
        Set.prototype.add = WeakMap.prototype.set = () => { throw new Error("broken") };
    }""")

    assert visit.run("Promise.all([fetch('/api').then(r => r.text()), xhr('GET', '/api')])") == ["fine", 200]


def test_an_xhr_that_is_opened_again_reports_each_request(visit, site):
    site.add("/first", status=201)
    site.add("/second", status=202)
    visit.open().run("""new Promise(done => {
        const request = new XMLHttpRequest();
        request.onload = () => { request.onload = () => done(); request.open("POST", "/second"); request.send() };
        request.open("GET", "/first");
        request.send();
    })""")
    events = by_path(visit.collect("request", 2, kind="api"))

    assert [(event["method"], event["status"]) for event in events.values()] == [("GET", 201), ("POST", 202)]


def test_operations_at_one_address_keep_their_own_times(visit, site):
    fast_one_read = threading.Event()
    site.add("/read", lambda request: fast_one_read.set() or Reply())
    site.add(
        "/graphql", lambda r: fast_one_read.wait() and Reply("slow!", delay=0.2) if r.body == b"Slow" else Reply("ok")
    )
    visit.open(head=XHR).run("""async () => {
        const ask = async operation => {
            const raah = {operation};
            const response = await fetch("/graphql", {method: "POST", body: operation, raah});
            raah.failed = (await response.text()) !== "ok";
        };
        await Promise.all([ask("Slow"), ask("Fast").then(() => xhr("GET", "/read", r => { r.raah = {operation: "Old"} }))]);
    }""")
    visit.run("observed('resource', entry => entry.encodedBodySize === 5)")
    events = {event["operation"]: event for event in visit.collect("request", 3, kind="api")}

    assert [(events[name]["bytes"], events[name]["failed"]) for name in ["Slow", "Fast"]] == [(5, True), (2, False)]
    assert events["Slow"]["duration"] > events["Fast"]["duration"] + 190
    assert "Old" in events


def test_a_busy_page_does_not_mix_up_requests_to_one_address(visit, site):
    site.add("/graphql", lambda request: Reply(request.body))
    visit.open().run("""async () => {
        const ask = operation => fetch("/graphql", {method: "POST", body: operation, raah: {operation}}).then(r => r.text());
        await Promise.all(["a", "bb", "ccc"].map(operation => [ask(operation), spin(40)][0]));
    }""")
    visit.run("observed('resource', () => performance.getEntriesByName(`${origin}/graphql`).length === 3)")

    assert {e["operation"]: e["bytes"] for e in visit.collect("request", 3, kind="api")} == {"a": 1, "bb": 2, "ccc": 3}


def test_a_slow_download_is_timed_to_its_last_byte_beside_a_quick_one(visit, site, collector):
    quick_one_reported = threading.Event()

    def slowly():
        yield b"sl"
        quick_one_reported.wait(30)
        yield b"ow"

    site.add("/file", lambda request: Reply(slowly() if request.body else "x", delay=0.05))
    visit.open().run("void ['slow', ''].map(body => fetch('/file', {method: 'POST', body}).then(r => r.text()))")
    collector.wait("request", kind="api")
    quick_one_reported.set()
    visit.run("observed('resource', entry => entry.encodedBodySize === 4)")
    quick, slow = visit.collect("request", 2, kind="api")

    assert (quick["bytes"], slow["bytes"]) == (1, 4)
    assert slow["download"] > 1000


def test_requests_that_went_around_the_wrappers_are_reported_once(visit, site):
    visit.open(head="<script>const copy = fetch; fetch('/early').then(r => r.text())</script>")
    visit.run("copy('/copied').then(r => r.text())")
    events = by_path(visit.collect("request", 2, kind="api"))

    assert {path: event["status"] for path, event in events.items()} == {"/early": 200, "/copied": 200}


def test_a_storm_is_capped_whatever_the_outcomes_and_counted(visit, collector):
    # Every other request fails, and each failure takes longer than any success.
    fake = """<script>const real = fetch; fetch = (url, init) => url !== "/api" ? real(url, init)
        : init.fail ? new Promise(done => setTimeout(done, 50, new Response("", {status: 500}))) : Promise.resolve(new Response())</script>"""
    visit.open(head=fake).run(
        "Promise.all(Array.from({length: 2000}, (_, n) => fetch('/api', {fail: n % 2}))).then(() => {})"
    )
    visit.collect("request", 300, kind="api")
    left_out = sum(body.get("capped", {}).get("request", 0) for body in collector.bodies)
    eventually(lambda: len(collector.events("request", kind="api")) + left_out == 2000)

    assert left_out > 1650
    assert len(collector.events("request", status=500)) == pytest.approx((2000 - left_out) / 2, abs=10)
