"""Posts beacons to a loopback port as fast as it takes them, with wrk."""

import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import httpx

from benchmarks.support import visitors
from tests.support.server import ROOT, LiveProject, eventually, free_port

CONNECTIONS = 32


def post_beacons(port: int, project_id: str, folder: Path, seconds: int, full: bool = False) -> tuple[int, float]:
    """Returns the number of requests that were accepted, and when the first was sent."""
    prepared = folder / "requests.tsv"
    with prepared.open("w") as out:
        for agent, body in islice(visitors.requests(full), 10_000 if full else 50_000):
            out.write(f"{agent}\t{json.dumps({'pid': project_id} | body, separators=(',', ':'))}\n")
    script = Path(__file__).with_name("load.lua")
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "10s", "-s", str(script)]
    first_view = str(time.time_ns() // 1000 % 2**44)
    command += [f"http://127.0.0.1:{port}/", "--", str(prepared), str(visitors.NETWORKS), first_view]
    _, answered, _, failed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-4:]
    assert failed == "0", f"{failed} requests failed"
    return int(answered), time.monotonic() - seconds


def stored_rate(site: LiveProject, seconds: int, full: bool = False) -> float:
    """Page views a second, from the first request until all can be queried."""
    (before,) = site.total("pageviews")
    accepted, started = post_beacons(site.raah.port, site.id, site.raah.folder, seconds, full)
    site.raah.settle()
    elapsed = time.monotonic() - started
    stored = site.total("pageviews")[0] - before
    assert accepted <= stored <= accepted + CONNECTIONS, f"{accepted} were accepted, and {stored} stored"
    return stored / elapsed


def empty_rate(folder: Path, seconds: int) -> float:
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
            return post_beacons(port, "proj_0000000000000000", folder, seconds)[0] / seconds
        finally:
            server.terminate()
