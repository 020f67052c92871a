"""Live ingest against an empty WSGI function, and `raah import` against live ingest."""

import json
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from benchmarks.support import load, visitors
from benchmarks.support.bench import Bench
from benchmarks.support.memory import PeakMemory
from tests.support.server import Installation, LiveProject, eventually

IMPORTED_LINES = 1_000_000


def run(bench: Bench) -> None:
    empty = load.empty_rate(bench.scratch(), bench.seconds // 2)
    with Installation(bench.scratch(), **visitors.geoip_settings()) as raah:
        site = raah.project()
        bench.limit("from a 202 to a query's answer, the slowest of 10", max(_delays(site)), 2, "s")
        with PeakMemory(raah.process.pid) as peak:
            live = load.stored_rate(site, bench.seconds)
        bench.rate("page views stored, one a request", live, empty, 0.25)
        bench.limit("memory at that rate", peak.megabytes, 500, "MB")
        full = load.stored_rate(site, bench.seconds // 2, full=True)
        bench.report(
            "full bodies stored, 10 events a request", f"{full:,.0f}/s", f"{empty:,.0f}/s", f"{full / empty:.2f}x"
        )
    raah = Installation(bench.scratch(), **visitors.geoip_settings())
    site, lines = raah.project(), _write_lines(raah.folder / "lines.ndjson")
    started = time.monotonic()
    raah.run("import", lines, "--project", site.id)
    bench.rate("event lines imported, summaries included", IMPORTED_LINES / (time.monotonic() - started), live, 3)


def _delays(site: LiveProject) -> list[float]:
    query = {"project": site.id, "from": "2020-01-01", "to": "2099-01-01", "metrics": ["pageviews"]}
    delays = []
    for count in range(1, 11):
        site.send()
        sent = time.monotonic()
        eventually(lambda count=count: site.api("POST", "query", query).json()["rows"][0]["pageviews"] == count)
        delays.append(time.monotonic() - sent)
    return delays


def _write_lines(path: Path) -> Path:
    random, start = Random(2), datetime(2026, 3, 1, tzinfo=UTC)
    with path.open("w") as out:
        for number, (agent, body) in zip(range(IMPORTED_LINES), visitors.requests(False, seed=2), strict=False):
            network = int(visitors.NETWORKS ** random.random()) * 7919 % visitors.NETWORKS
            sender = {"ip": f"{visitors.network(network)}.{random.randrange(1, 255)}", "user_agent": agent}
            when = start + timedelta(days=3 * number / IMPORTED_LINES)
            out.write(json.dumps(body | sender | {"view": f"{number:012x}", "time": when.isoformat()}) + "\n")
    return path
