"""Steady load with queries running: memory and the number of parts must stay flat. `--seconds` counts minutes here.

Ordinary traffic runs for that long, and then for half as long every request has a new path, agent and address.
"""

import http.client
import itertools
import json
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import Any

from benchmarks.support import visitors
from benchmarks.support.bench import Bench
from benchmarks.support.memory import megabytes
from tests.support.server import Installation, LiveProject

ORDINARY_RATE, NOVEL_RATE = 500, 250
SAMPLE_SECONDS = 5
FLAT = 1.1
TOKEN = "soak"
QUERIES = [
    ("visitors pageviews bounce_rate", "time:hour"),
    ("visitors", "page"),
    ("visitors", "source"),
    ("visitors", "country"),
    ("lcp_p75", "device"),
    ("duration_p95", "endpoint"),
]

Request = tuple[str, str, dict[str, Any]]  # an address, a user agent and a body


def run(bench: Bench) -> None:
    with Installation(bench.scratch(), RAAH_METRICS_TOKEN=TOKEN, **visitors.geoip_settings()) as raah:
        _soak(bench, "ordinary traffic", raah.project(), _ordinary(), ORDINARY_RATE, bench.seconds * 60)
        _soak(bench, "all new", raah.project(), _novel(), NOVEL_RATE, bench.seconds * 30)


def _soak(bench: Bench, name: str, site: LiveProject, requests: Iterator[Request], rate: int, seconds: int) -> None:
    memory, parts = [], []
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(_send, site, requests, rate, seconds)
        for metrics, dimensions in itertools.cycle(QUERIES):
            if sending.done():
                break
            query = {"project": site.id, "from": "2020-01-01", "to": "2099-01-01", "metrics": metrics.split()}
            if dimensions.startswith("time:"):
                query |= {"from": _date(-1), "to": _date(1)}
            site.api("POST", "query", query | {"dimensions": [dimensions]}).raise_for_status()
            memory.append(megabytes(site.raah.process.pid))
            parts.append(_parts(site))
            time.sleep(SAMPLE_SECONDS)
    sent = sending.result()
    assert site.total("pageviews") == (sent,)
    bench.report(f"{name}: page views stored in {seconds / 60:g} minutes", f"{sent / seconds:,.0f}/s")
    for what, samples in (("MB", memory), ("parts", parts)):
        size = len(samples) // 4
        quarters = [statistics.median(samples[start : start + size]) for start in range(0, 4 * size, size)]
        bench.report(
            f"{name}: {what} by quarter, and the peak", " ".join(f"{n:.0f}" for n in [*quarters, max(samples)])
        )
        # The first quarter fills the caches. Parts come and go, and rise with the logarithm of the rows.
        bench.limit(
            f"{name}: {what}, last quarter over second", quarters[3] / quarters[1], FLAT + (what != "MB") * 0.4, "x"
        )


def _send(site: LiveProject, requests: Iterator[Request], rate: int, seconds: int) -> int:
    connection, started = http.client.HTTPConnection("127.0.0.1", site.raah.port), time.monotonic()
    for sent, (address, agent, body) in enumerate(requests):
        if (elapsed := time.monotonic() - started) >= seconds:
            break
        if sent % 50 == 0:
            time.sleep(max(0, sent / rate - elapsed))
        content = json.dumps(body | {"pid": site.id, "view": f"{sent:012x}"}).encode()
        connection.request("POST", "/api/v1/ingest", content, {"User-Agent": agent, "X-Forwarded-For": address})
        reply = connection.getresponse()
        assert json.loads(reply.read()).get("accepted"), reply.status
    return sent


def _ordinary() -> Iterator[Request]:
    """One request in ten has all the measurements of a loaded page."""
    random, plain, full = Random(3), visitors.requests(False), visitors.requests(True)
    for number in itertools.count():
        yield visitors.address(random), *next(plain if number % 10 else full)


def _novel() -> Iterator[Request]:
    for number, (agent, body) in enumerate(visitors.requests(False)):
        address = f"{visitors.network(number % visitors.NETWORKS)}.{1 + number // visitors.NETWORKS}"
        yield address, agent.replace(".0.0.0", f".0.{number}.0"), body | {"url": f"https://example.com/page-{number}"}


def _parts(site: LiveProject) -> float:
    text = site.raah.http.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    return next(float(line.split()[1]) for line in text.splitlines() if line.startswith("raah_store_parts "))


def _date(days_from_now: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(time.time() + days_from_now * 86400))
