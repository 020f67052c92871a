"""Live ingest against an empty WSGI function, and `raah import` against live ingest."""

import json
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from benchmarks.support import load, visitors
from benchmarks.support.bench import Bench, median_ms
from benchmarks.support.memory import PeakMemory, megabytes
from tests.support.server import Installation, LiveProject, eventually

IMPORTED_LINES = 1_000_000


def run(bench: Bench) -> None:
    with Installation(bench.scratch(), **visitors.geoip_settings()) as raah:
        site = raah.project()
        _report_delay(bench, site)
        idle = megabytes(raah.process.pid)
        # The baseline varies more than Raah does, so it is taken before and after.
        empty = load.empty_rate(bench.scratch(), bench.seconds // 4)
        with PeakMemory(raah.process.pid) as memory:
            live = load.stored_rate(site, bench.seconds)
        empty = (empty + load.empty_rate(bench.scratch(), bench.seconds // 4)) / 2
        bench.rate("page views stored, one a request", live, empty, 0.25)
        _report_memory(bench, memory, idle)
        empty = load.empty_rate(bench.scratch(), bench.seconds // 4, full=True)
        full = load.stored_rate(site, bench.seconds // 2, full=True)
        bench.report(
            "full bodies stored, 10 events a request", f"{full:,.0f}/s", f"{empty:,.0f}/s", f"{full / empty:.2f}x"
        )
    bench.rate("event lines imported, against live page views", _import_rate(bench), live, 3)


def _report_delay(bench: Bench, site: LiveProject) -> None:
    query = {"project": site.id, "from": "2020-01-01", "to": "2099-01-01", "metrics": ["pageviews"]}

    def count() -> int:
        return site.api("POST", "query", query).json()["rows"][0]["pageviews"]

    slowest = 0.0
    for number in range(1, 11):
        site.send()
        sent = time.monotonic()
        eventually(lambda number=number: count() == number)
        slowest = max(slowest, time.monotonic() - sent)
    bench.limit("from a 202 to a query's answer, against the query alone", slowest * 1000, 2000, "ms", median_ms(count))


def _report_memory(bench: Bench, memory: PeakMemory, idle: float) -> None:
    bench.limit("peak memory at that rate, against idle", memory.megabytes, 500, "MB", idle)
    size = len(memory.samples) // 4
    peaks = [max(memory.samples[start : start + size]) for start in range(0, 4 * size, size)]
    bench.report("  by quarter of the run", " ".join(f"{one:.0f}" for one in peaks))


def _import_rate(bench: Bench) -> float:
    """From the command's start until all can be queried."""
    raah = Installation(bench.scratch(), **visitors.geoip_settings())
    site, lines = raah.project(), _write_lines(raah.folder / "lines.ndjson")
    started = time.monotonic()
    printed = raah.run("import", lines, "--project", site.id).stdout
    assert f"Rows imported: {IMPORTED_LINES:,} " in printed, printed
    return IMPORTED_LINES / (time.monotonic() - started)


def _write_lines(path: Path) -> Path:
    random, start = Random(2), datetime(2026, 3, 1, tzinfo=UTC)
    with path.open("w") as out:
        for number, (agent, body) in zip(range(IMPORTED_LINES), visitors.requests(False, seed=2), strict=False):
            sender = {"ip": visitors.address(random), "user_agent": agent}
            when = start + timedelta(days=3 * number / IMPORTED_LINES)
            out.write(json.dumps(body | sender | {"view": f"{number:012x}", "time": when.isoformat()}) + "\n")
    return path
