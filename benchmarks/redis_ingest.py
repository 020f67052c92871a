"""Live ingest through the Redis buffer against the embedded one. ClickHouse is embedded in both."""

import psutil

from benchmarks.support import load, visitors
from benchmarks.support.bench import Bench
from tests.support.server import Installation
from tests.support.services import Redis


def run(bench: Bench) -> None:
    embedded = _measure(bench, "the embedded buffer")
    for policy in ("always", "everysec"):
        with Redis() as redis:
            redis.client.config_set("appendfsync", policy)
            rate = _measure(bench, f"Redis, appendfsync {policy}", redis)
        bench.report("  against the embedded buffer", f"{rate:,.0f}/s", f"{embedded:,.0f}/s", f"{rate / embedded:.2f}x")


def _measure(bench: Bench, name: str, redis: Redis | None = None) -> float:
    settings = visitors.geoip_settings() | ({"RAAH_REDIS_URL": redis.url} if redis else {})
    with Installation(bench.scratch(), **settings) as raah:
        site, pids = raah.project(), [raah.process.pid, *([redis.process.pid] if redis else [])]
        before = _cpu_seconds(pids)
        rate = load.stored_rate(site, bench.seconds)
        cost = (_cpu_seconds(pids) - before) / site.total("pageviews")[0] * 1e6
    bench.report(f"page views stored through {name}", f"{rate:,.0f}/s")
    bench.report("  CPU for a million of them", f"{cost:,.0f} s")
    return rate


def _cpu_seconds(pids: list[int]) -> float:
    parents = [psutil.Process(pid) for pid in pids]
    return sum(sum(one.cpu_times()[:2]) for parent in parents for one in (parent, *parent.children(recursive=True)))
