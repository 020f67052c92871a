"""Posts beacons to a loopback port, with wrk."""

import json
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import httpx

from benchmarks.support import visitors
from tests.support.server import ROOT, LiveProject, eventually, free_port

CONNECTIONS = 32


@dataclass
class Load:
    """Known once the load has ended."""

    accepted: int = 0
    seconds: float = 0

    @property
    def rate(self) -> float:
        return self.accepted / self.seconds


@contextmanager
def steady_load(site: LiveProject, per_second: float) -> Iterator[Load]:
    """Posts page views at a rate while the block runs. Afterwards the load has the rate that was really reached."""
    with _wrk(site.raah.port, site.id, site.raah.folder, 86_400, False, per_second) as (wrk, load):
        try:
            eventually(lambda: site.raah.http.get("/healthz").json()["buffered"])
            yield load
        finally:
            wrk.send_signal(signal.SIGINT)


def post_beacons(port: int, project_id: str, folder: Path, seconds: int, full: bool = False) -> Load:
    """As fast as the server takes them."""
    with _wrk(port, project_id, folder, seconds, full) as (_, load):
        return load


@contextmanager
def _wrk(
    port: int, project_id: str, folder: Path, seconds: int, full: bool, per_second: float = 0
) -> Iterator[tuple[subprocess.Popen[str], Load]]:
    prepared = folder / "requests.tsv"
    with prepared.open("w") as out:
        for agent, body in islice(visitors.requests(full), 10_000 if full else 50_000):
            out.write(f"{agent}\t{json.dumps({'pid': project_id} | body, separators=(',', ':'))}\n")
    script, first_view = Path(__file__).with_name("load.lua"), time.time_ns() // 1000 % 2**44
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "10s", "-s", script]
    command += [f"http://127.0.0.1:{port}/", "--", prepared, visitors.NETWORKS, first_view, per_second]
    load = Load()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as wrk:
        yield wrk, load
        load.accepted, failed, microseconds = map(int, wrk.communicate()[0].split()[-3:])
    load.seconds = microseconds / 1e6
    assert not failed, f"{failed} requests failed"


def stored_rate(site: LiveProject, seconds: int, full: bool = False) -> float:
    """Page views a second, from the first request until all can be queried."""
    (before,) = site.total("pageviews")
    load = post_beacons(site.raah.port, site.id, site.raah.folder, seconds, full)
    ended = time.monotonic()
    site.raah.settle()
    accepted, elapsed = load.accepted, load.seconds + time.monotonic() - ended
    stored = site.total("pageviews")[0] - before
    assert accepted <= stored <= accepted + CONNECTIONS, f"{accepted} were accepted, and {stored} stored"
    return stored / elapsed


def empty_rate(folder: Path, seconds: int, full: bool = False) -> float:
    """The same requests a second, answered by an empty WSGI function under Granian, on one thread."""
    port = free_port()
    command = [sys.executable, "-m", "granian", "--interface", "wsgi", "--port", str(port), "--no-log"]
    command += ["--blocking-threads", "1", "--backpressure", "256", "benchmarks.support.empty:application"]

    def answers() -> bool:
        try:
            return httpx.get(f"http://127.0.0.1:{port}/", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(command, cwd=ROOT) as server:
        try:
            eventually(answers)
            return post_beacons(port, "proj_0000000000000000", folder, max(1, seconds), full).rate
        finally:
            server.terminate()
