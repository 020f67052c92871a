import itertools
import os
import signal
import subprocess

import pytest

from tests.support.browser import chromium_flags
from tests.support.collector import Collector
from tests.support.server import eventually

# Playwright keeps its pages visible, so the page is told otherwise. test_lifecycle.py hides a real tab.
SET_VISIBILITY = """state => {
    Object.defineProperty(document, "visibilityState", {value: state, configurable: true});
    document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
}"""
HELPERS = """<script>
    const spin = ms => { for (const end = performance.now() + ms; performance.now() < end; ); };
    const painted = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    const observed = (type, wanted = () => true) => new Promise(done => new PerformanceObserver(
        list => list.getEntries().some(wanted) && setTimeout(done)).observe({type, buffered: true}));
</script>"""


@pytest.fixture
def collector():
    with Collector() as running:
        yield running


class Visit:
    """A page with the tag on it."""

    def __init__(self, page, site, collector):
        self.page, self.site, self.collector = page, site, collector
        self.run = page.evaluate
        self._warnings, self._crashes = [], []
        self._marks = itertools.count()
        page.on("console", lambda message: message.type == "warning" and self._warnings.append(message.text))
        page.on("pageerror", lambda error: self._crashes.append(error.message))

    @property
    def warnings(self):
        self.run("0")  # Playwright hands over events only during a call
        return self._warnings

    @property
    def crashes(self):
        self.run("0")
        return self._crashes

    def open(self, body="<h1>Hello</h1>", *, path="/", tag="", head="", host="example.com", **options):
        self.site.add("*", f"<!doctype html>{HELPERS}{head}{self.collector.tag(tag)}<body>{body}")
        self.page.goto(self.site.url(path, host), **options)
        return self

    def hide(self):
        self.run(SET_VISIBILITY, "hidden")

    def show(self):
        self.run(SET_VISIBILITY, "visible")

    def mark(self):
        """Returns once all that was sent before has arrived: the beacon sends one request at a time."""
        name = f"mark {next(self._marks)}"
        self.run("name => raah.track(name)", name)
        self.collector.wait("custom", name=name)

    def flush(self):
        self.hide()
        self.show()
        self.mark()

    def collect(self, type, at_least=1, **wanted):
        """Hides and shows the page until the events have come, which is quicker than the beacon's own pace."""
        eventually(lambda: self.flush() or len(self.collector.events(type, **wanted)) >= at_least)
        return self.collector.events(type, **wanted)


@pytest.fixture(scope="module")
def context(browser):
    with browser.new_context() as shared:
        yield shared


@pytest.fixture
def page(context):
    """The beacon keeps nothing in the browser, so its tests can share a context, which is quicker."""
    with context.new_page() as opened:
        yield opened


@pytest.fixture
def visit(page, site, collector):
    return Visit(page, site, collector)


@pytest.fixture
def undriven(tmp_path):
    """Opens an address in a Chromium that no debugger is attached to: that would turn off what these tests need."""
    processes = []

    def open_address(url):
        flags = ["--headless", "--no-sandbox", "--no-first-run", "--disable-gpu", "--disable-popup-blocking"]
        flags += ["--disable-blink-features=AutomationControlled", "--disable-dev-shm-usage"]
        # Without a debugging port, headless Chromium may end once the page has loaded.
        flags += ["--remote-debugging-port=0", f"--user-data-dir={tmp_path}", *chromium_flags()]
        processes.append(subprocess.Popen(["chromium", *flags, url], stderr=subprocess.DEVNULL, process_group=0))

    yield open_address
    for process in processes:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
