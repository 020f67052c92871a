"""What the beacon costs a page: its size, and the main thread's time at load and for each request."""

import gzip
import statistics

from playwright.sync_api import Browser, sync_playwright

from benchmarks.support.bench import Bench
from tests.support.browser import Site, launch
from tests.support.collector import SCRIPT, Collector

RUNS = 7
REQUESTS = 250  # under the cap, so that each is reported
PAGE = "<!doctype html>{}<h1>Shop</h1>" + "<p>Some text about a thing for sale.</p>" * 50
CALLS = {
    "fetch": "url => fetch(url).then(response => response.text())",
    "XHR": "url => new Promise(done => { const r = new XMLHttpRequest(); r.open('GET', url); r.onload = done;"
    " r.send() })",
}
# Long enough for the last request to be joined with its timing; the hide then sends all that waits.
SETTLE = "new Promise(done => setTimeout(() => { dispatchEvent(new Event('pagehide')); setTimeout(done, 150) }, 150))"


def main_thread_ms(browser: Browser, url: str) -> dict[str, float]:
    """CPU time, in a fresh browser context, of the load and of one call of each kind, until all is sent."""
    costs = {}
    for name, call in CALLS.items():
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(url.rsplit("/", 1)[0] + "/blank")  # so that the process's own start is not counted
            session = context.new_cdp_session(page)
            session.send("Performance.enable")

            def used(session=session) -> float:
                metrics = session.send("Performance.getMetrics")["metrics"]
                return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

            before = used()
            page.goto(url)
            page.evaluate(SETTLE)
            loaded = used()
            page.evaluate(f"async () => {{ for (let n = 0; n < {REQUESTS}; n++) await ({call})('/api?' + n) }}")
            page.evaluate(SETTLE)
            costs |= {"load": loaded - before, name: (used() - loaded) / REQUESTS}
    return costs


def run(bench: Bench) -> None:
    bench.limit("script.js, gzipped", len(gzip.compress(SCRIPT.read_bytes())), 8700, "B")
    with sync_playwright() as playwright, launch(playwright) as browser, Site() as site, Collector() as collector:
        site.add("*", "{}")
        site.add("/bare", PAGE.format(""))
        site.add("/tagged", PAGE.format(collector.tag()))
        runs = [[main_thread_ms(browser, site.url(path)) for path in ("/bare", "/tagged")] for _ in range(RUNS)]
        assert len(collector.events("request", kind="api")) == RUNS * REQUESTS * len(CALLS)

    for name in runs[0][0]:
        bare, tagged = (statistics.median(pair[side][name] for pair in runs) for side in (0, 1))
        bench.report(f"main thread, {name}", f"{tagged:.2f} ms", f"{bare:.2f} ms", f"{tagged / bare:.2f}x")
