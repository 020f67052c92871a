"""The back-forward cache, prerendering and hidden tabs. The pages drive themselves, and wait for the test's signals."""

import threading

import pytest

from tests.support.browser import Reply
from tests.support.server import eventually


@pytest.fixture
def go(site):
    """A page's `fetch('/go')` is answered once the test sets this."""
    signal = threading.Event()
    site.add("/go", lambda request: signal.wait(30) and Reply())
    yield signal
    signal.set()


def asked(site, path):
    return eventually(lambda: [request for request in site.requests if request.path == path])


def test_a_page_restored_from_the_cache_is_a_new_view(undriven, site, collector, go):
    script = """raah.route('/[name]'); fetch('/go').then(reply => reply.text()).then(() => { location = '/away' });
        onpageshow = event => event.persisted && raah.track('Restored')"""
    site.add("/a", f"""{collector.tag("data-route")}<body onload="{script}"><h1>A</h1>""")
    site.add("/away", "<body onload='setTimeout(() => history.back())'>")
    undriven(site.url("/a"))
    collector.wait("pageview")
    go.set()

    restored = collector.wait("custom", name="Restored")[0]["body"]
    first, second = (event["body"] for event in collector.events("pageview"))
    assert first["view"] != second["view"] == restored["view"]
    assert second["route"] == "/[name]"
    assert [event["body"]["view"] for event in collector.events("vital", name="TTFB")] == [first["view"]]


def test_a_prerendered_page_counts_only_once_shown(undriven, site, collector, go):
    site.add(
        "/",
        """<script type="speculationrules">{"prerender": [{"urls": ["/next"]}]}</script>
        <script>fetch('/go').then(() => { location = '/next' })</script>""",
    )
    script = "raah.track('Loaded', {early: document.prerendering}); setTimeout(() => fetch('/ready'), 100)"
    site.add("/next", f"""{collector.tag(domain="localhost", host="localhost")}<body onload="{script}">Next""")
    undriven(site.url("/", "localhost"))
    asked(site, "/ready")
    assert collector.attempts == []
    go.set()

    assert collector.wait("custom")[0]["props"] == {"early": True}
    assert collector.pages() == ["/next"]


def test_a_hidden_tab_has_sent_its_vitals_and_engagement(undriven, site, collector, go):
    # The first shifts do not count: the window has only just been given its size.
    script = """let margin = 0; setInterval(() => { document.body.style.marginTop = (margin ^= 200) + 'px' }, 100);
        new PerformanceObserver(list => list.getEntries().some(shift => !shift.hadRecentInput) && open('/other'))
            .observe({type: 'layout-shift'})"""
    site.add("/", f"""{collector.tag()}<body onload="{script}"><h1>Hello</h1>""")
    undriven(site.url())

    # Engagement is sent at no other moment.
    events = collector.wait("engagement")[0]["body"]["events"]
    assert next(event for event in events if event.get("name") == "CLS")["value"] > 0


def test_a_page_loaded_in_the_background_has_no_paint_times(undriven, site, collector, go):
    site.add(
        "/",
        """<script>
            document.onvisibilitychange = () => { document.onvisibilitychange = null; location = '/behind' };
            onload = () => setTimeout(() => open('/front'), 100);
        </script>""",
    )
    site.add("/front", "<script>fetch('/go').then(() => close())</script>")
    script = """document.onvisibilitychange = () =>
        requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(() => { location = '/away' }, 300)))"""
    site.add("/behind", f"""{collector.tag()}<body onload="{script}"><h1>Hello</h1>""")
    undriven(site.url())
    collector.wait("pageview")
    go.set()

    collector.wait("engagement")
    assert [event["name"] for event in collector.events("vital")] == ["TTFB"]
