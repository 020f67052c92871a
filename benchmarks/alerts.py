"""Ingest with 1,000 monitors and 1,000 rules at work, against ingest without them."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.support import load, visitors
from benchmarks.support.bench import Bench
from tests.support.receiver import Receiver
from tests.support.server import Installation, LiveProject, midday_zone

PROJECTS, EACH = 25, 40
CHECK_SECONDS, RULE_SECONDS = 60, 15
API = ["kind", "is", ["api"]]
MAKE_PROJECTS = f"""
from raah.projects.keys import create_key
from raah.projects.services import create_project
for _ in range({PROJECTS}):
    project = create_project("Shop", ["example.com"], "{midday_zone()}")
    print(project.public_id, create_key(project))
"""


def run(bench: Bench) -> None:
    settings = visitors.geoip_settings() | {"RAAH_ALLOW_PRIVATE_TARGETS": "127.0.0.1/32"}
    with Installation(bench.scratch(), **settings) as raah, Receiver() as service:
        service.routes["/hang"] = service.hang
        made = raah.run("shell", "--no-imports", "--command", MAKE_PROJECTS).stdout.splitlines()
        sites = [LiveProject(raah, "example.com", *line.split()) for line in made]
        # Each run of load goes to a project of its own, which starts as empty as the others did.
        before = load.stored_rate(sites[1], CHECK_SECONDS // 2)
        idle, sites[1] = raah.project(), raah.project()
        for site in sites:
            _furnish(site, service.url)
        time.sleep(RULE_SECONDS)  # the first checks, which all start at once, end
        cost = _cpu_share(raah, 2 * RULE_SECONDS)
        database = raah.data / "raah.sqlite3"
        with _rounds(database) as rounds:
            due = _read(database, "SELECT url, due_at FROM alerts_monitor")
            soonest = time.time() + 3  # earlier ones may have been claimed already
            busy = load.stored_rate(sites[0], CHECK_SECONDS + 5)
            latest = time.time() - 3
        judged = _read(database, "SELECT count(*) FROM alerts_rule WHERE state != 'no_data'")[0][0]
        for table in ("alerts_monitor", "alerts_rule"):
            _read(database, f"UPDATE {table} SET paused = true")
        after = load.stored_rate(idle, CHECK_SECONDS // 2)

        times = {url.removeprefix(service.url[:-1]): _seconds(at) for url, at in due}
        delays = [_delay(service, path, at) for path, at in times.items() if soonest < at < latest]
        bench.limit(f"start of a check, the latest of {len(delays)} (a tenth hang)", max(delays), 2, "s")
        bench.limit(f"a round of 1,000 rules ({judged} have data), the slowest", max(rounds), RULE_SECONDS, "s")
        bench.rate("page views stored meanwhile", busy, (before + after) / 2, 0.8)
        bench.report("the server's CPU with no ingest, of one core", f"{cost:.0%}")


def _cpu_share(raah: Installation, seconds: int) -> float:
    """Unlike the rates, this changes little when the machine is busy."""
    parent = psutil.Process(raah.process.pid)
    processes = [parent, *parent.children(recursive=True)]
    before = sum(sum(process.cpu_times()[:2]) for process in processes)
    time.sleep(seconds)
    return (sum(sum(process.cpu_times()[:2]) for process in processes) - before) / seconds


def _furnish(site: LiveProject, service: str) -> None:
    def create(collection: str, **fields: object) -> int:
        reply = site.api("POST", f"projects/{site.id}/{collection}/", {"name": "Benchmark"} | fields)
        assert reply.status_code == 201, reply.text
        return reply.json()["id"]

    for number, (agent, body) in enumerate(islice(visitors.requests(True), 100)):
        headers = {"User-Agent": agent, "X-Forwarded-For": f"{visitors.network(number)}.1"}
        site.raah.http.post("/api/v1/ingest", json=body | {"pid": site.id, "view": str(number)}, headers=headers)
    for rule in islice(_rules(site), EACH):
        create("alerts", min_samples=1, **rule)
    urls = [f"{service}{'ok' if number % 10 else 'hang'}?{site.id}-{number}" for number in range(EACH)]
    monitors = [create("monitors", url=url, interval_seconds=CHECK_SECONDS) for url in urls]
    create("status-pages", slug=site.id, title="Benchmark", monitors=monitors[:10])


def _rules(site: LiveProject) -> Iterator[dict]:
    """What a careful team might set up. No two are the same."""

    def top(dimension: str, metric: str, count: int) -> list[list]:
        return [[dimension, "is", [row[dimension]]] for row in site.rows(metric, dimension, limit=count)]

    yield from ({"kind": "new_error"}, {"kind": "silence", "window_minutes": 30})
    yield {"kind": "change", "metric": "visits", "below": 50, "window_minutes": 60}
    yield from ({"metric": f"{vital}_p75", "above": 60_000, "window_minutes": 30} for vital in ("lcp", "inp", "cls"))
    yield {"metric": "errors", "above": 10**6}
    yield {"metric": "bounce_rate", "above": 100, "window_minutes": 60}
    yield {"metric": "error_rate", "above": 100, "filters": [API]}
    yield {"metric": "duration_p95", "above": 60_000, "filters": [API, ["endpoint", "contains", ["api"]]]}
    for endpoint in top("endpoint", "requests", 5):
        yield {"metric": "error_rate", "above": 100, "filters": [endpoint]}
        yield {"metric": "duration_p95", "above": 60_000, "filters": [endpoint]}
    yield from ({"metric": "inp_p75", "above": 60_000, "filters": [one]} for one in top("device", "pageviews", 2))
    yield from ({"metric": "lcp_p75", "above": 60_000, "filters": [one]} for one in top("page", "pageviews", EACH))


def _read(database: Path, sql: str) -> list[tuple]:
    with closing(sqlite3.connect(database, timeout=30, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def _seconds(stored: str) -> float:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC).timestamp()


def _delay(service: Receiver, path: str, due: float) -> float:
    return min(
        (call.at - due for call in service.calls if call.path == path and call.at > due - 1), default=float("inf")
    )


@contextmanager
def _rounds(database: Path) -> Iterator[list[float]]:
    """How long each round takes. Its rules are stamped with its start, so it ends when the last of them is."""
    lengths, done = [], threading.Event()

    def watch() -> None:
        ((latest,),) = _read(database, query := "SELECT min(checked_at) FROM alerts_rule")
        while not done.wait(0.2):
            ((began,),) = _read(database, query)
            if began != latest:
                lengths.append(time.time() - _seconds(latest := began))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield lengths
    finally:
        done.set()
        watcher.join()
    assert lengths, "no round of rules ended"
