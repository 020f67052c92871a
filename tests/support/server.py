"""A real installation, driven from outside through its command and its port."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

CHROME = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"
)
ROOT = Path(__file__).resolve().parents[2]


def eventually(check, seconds=30):
    """Returns the first true result."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"not within {seconds} s"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def midday_zone():
    """A zone in which live traffic meets no midnight."""
    return f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"


class Installation:
    """`with Installation(tmp_path, RAAH_…="…") as raah:` runs `raah serve` on a new data folder."""

    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data, self.log = self.folder / "data", self.folder / "serve.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False, verify=False)
        self.process = None
        self.serve_options = []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("RAAH_", "DJANGO_"))}
        self.env = inherited | {"RAAH_DATA_DIR": str(self.data), "RAAH_GEOIP_DOWNLOAD": "false"} | environment
        if (server := os.environ.get("RAAH_TEST_CLICKHOUSE_URL")) and "RAAH_CLICKHOUSE_URL" not in environment:
            from tests.support.clickhouse import scratch_database

            self.env["RAAH_CLICKHOUSE_URL"] = scratch_database(server)
        self.command = [str(Path(sys.executable).with_name("raah"))]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        self.http.close()

    def run(self, *arguments, check=True, stdin=""):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, cwd=self.folder, input=stdin, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr[-3000:]
        return done

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", str(self.port), *self.serve_options],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            eventually(self._is_ready, 120)
        except BaseException:
            self.stop(signal.SIGKILL)
            raise
        return self

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        process, self.process = self.process, None
        if process is None:
            return None
        for sent in (how, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, sent)
                process.wait(30)
        return process.wait()

    def settle(self):
        eventually(lambda: self.http.get("/healthz").json().get("buffered") == 0, 90)

    def project(self, domain="example.com", timezone=None):
        zone = timezone or midday_zone()
        made = self.run("project", "create", "Example", "--domain", domain, "--timezone", zone, "--json")
        return LiveProject(self, domain, **json.loads(made.stdout))

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()[-3000:]
        try:
            return self.http.get("/healthz").status_code == 200
        except httpx.TransportError:
            return False


class LiveProject:
    def __init__(self, raah, domain, id, api_key):
        self.raah, self.domain, self.id, self.api_key = raah, domain, id, api_key

    def send(self, path="/", *events, ip="203.0.113.7", agent=CHROME, **fields):
        """Posts a page view, unless events are given."""
        body = {"pid": self.id, "url": f"https://{self.domain}{path}", "events": events or [{"type": "pageview"}]}
        headers = {"User-Agent": agent, "X-Forwarded-For": ip}
        return self.raah.http.post("/api/v1/ingest", json=body | fields, headers=headers)

    def api(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.api_key}"}
        return self.raah.http.request(method, f"/api/v1/{path}", json=body, headers=headers)

    def rows(self, metrics, dimensions="", **fields):
        self.raah.settle()
        period = {"from": "2020-01-01", "to": (datetime.now(UTC) + timedelta(days=2)).date().isoformat()}
        asked = {"project": self.id, "metrics": metrics.split(), "dimensions": dimensions.split()}
        reply = self.api("POST", "query", period | asked | fields)
        assert reply.status_code == 200, reply.text
        return reply.json()["rows"]

    def total(self, metrics, **fields):
        return tuple(self.rows(metrics, **fields)[0].values())
