"""Umami's rows against as many event lines, from the command's start until all can be queried."""

import csv
import json
import resource
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.support import visitors
from benchmarks.support.bench import Bench
from tests.support.exports import UMAMI_COLUMNS, umami_row
from tests.support.server import Installation

DAYS = 30
VIEWS_PER_VISIT = 3


def run(bench: Bench) -> None:
    for rows in (100_000, bench.page_views // 2):
        compare(bench, rows)


def compare(bench: Bench, rows: int) -> None:
    folder = bench.scratch()
    lines, export = folder / "lines.ndjson", folder / "website_event.csv"
    _write(lines, export, rows)
    (seconds, cpu), (baseline, baseline_cpu) = (_import(bench, path, rows) for path in (export, lines))
    bench.rate(f"{rows:,} rows of Umami, against event lines", rows / seconds, rows / baseline, 1)
    bench.rate("  the same, per second of CPU", rows / cpu, rows / baseline_cpu, 1)


def _import(bench: Bench, path: Path, rows: int) -> tuple[float, float]:
    """The seconds that passed, and those of CPU in all its processes."""
    raah = Installation(bench.scratch(), **visitors.geoip_settings())
    site = raah.project(timezone="UTC")
    started, used = time.monotonic(), _children_cpu()
    printed = raah.run("import", path, "--project", site.id).stdout
    assert f"Rows imported: {rows:,} " in printed, printed
    path.unlink()
    return time.monotonic() - started, _children_cpu() - used


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _write(lines_path: Path, export_path: Path, rows: int) -> None:
    """The same visits in both formats, in no order."""
    with lines_path.open("w") as lines, export_path.open("w", newline="") as export:
        writer = csv.DictWriter(export, UMAMI_COLUMNS)
        writer.writeheader()
        for _, (line, row) in zip(range(rows), _page_views(), strict=False):
            lines.write(json.dumps(line) + "\n")
            writer.writerow(row)


def _page_views() -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    random, start, requests = Random(2), datetime(2026, 3, 1, tzinfo=UTC), visitors.requests(False, seed=2)
    for agent, _ in requests:
        sender = {"ip": visitors.address(random), "user_agent": agent}
        ids = dict.fromkeys(("session_id", "visit_id", "event_id"), str(uuid.UUID(int=random.getrandbits(128))))
        traits = ids | {
            "city": f"City {int(20_000 ** random.random())}",
            "device": "mobile" if "Mobile" in agent else "laptop",
        }
        when = start + timedelta(seconds=random.randrange(DAYS * 86_400))
        for _, (_, body) in zip(range(VIEWS_PER_VISIT), requests, strict=False):
            when += timedelta(seconds=random.randrange(5, 90))
            path, _, query = body["url"].removeprefix("https://example.com").partition("?")
            host, slash, rest = body["referrer"].removeprefix("https://").partition("/")
            source = {"url_query": query, "referrer_domain": host, "referrer_path": slash + rest}
            yield (
                body | sender | {"view": f"{random.getrandbits(48):012x}", "time": when.isoformat()},
                umami_row(when.isoformat(" ")[:19], path, language=body["language"], **traits, **source),
            )
