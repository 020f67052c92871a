"""Real Redis and PostgreSQL servers on loopback, and an HTTP front for the embedded ClickHouse."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import httpx
import psycopg
import redis

from tests.support.clickhouse import create_database, scratch_database
from tests.support.server import ROOT, eventually, free_port


class Service:
    """A server that keeps its port and its files when it is stopped and started again."""

    user = None
    crash = signal.SIGKILL

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="raah-service-"))
        self.port = free_port()
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        if self.process is None:
            with (self.folder / "log").open("ab") as log:
                self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=log, stderr=log, user=self.user)
            eventually(self._is_ready, 120)
        return self

    def stop(self):
        """Gives it no chance to tidy up."""
        if self.process:
            self.process.send_signal(self.crash)
            self.process.wait()
            self.process = None

    def _is_ready(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
        try:
            self.ping()
        except (redis.RedisError, psycopg.Error, httpx.TransportError):
            return False
        return True


class Redis(Service):
    """Set up as the Compose file sets it up."""

    def command(self):
        return ["redis-server", ROOT / "deploy/redis.conf", "--bind", "127.0.0.1", "--port", str(self.port)]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    @cached_property
    def client(self):
        return redis.Redis.from_url(self.url)

    def ping(self):
        self.client.ping()


class PostgreSQL(Service):
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    crash = signal.SIGQUIT

    def command(self):
        # Debian keeps the server's programs off the PATH.
        path = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])
        initdb, data = shutil.which("initdb", path=path), self.folder / "data"
        assert initdb, "PostgreSQL is not installed"
        if not data.exists():
            if self.user:
                shutil.chown(self.folder, self.user)
            options = ["--username=raah", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
            subprocess.run([initdb, *options, data], cwd=self.folder, user=self.user, check=True, capture_output=True)
        listening = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [Path(initdb).with_name("postgres"), "-D", data, "-F", *listening, "-c", "max_connections=300"]

    @property
    def url(self):
        return f"postgres://raah@127.0.0.1:{self.port}/postgres"

    def ping(self):
        psycopg.connect(self.url).close()


class ClickHouseFront(Service):
    def command(self):
        return [sys.executable, "-P", ROOT / "tests/support/clickhouse_front.py", self.folder / "data", str(self.port)]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def ping(self):
        httpx.get(self.url, trust_env=False)


def postgres_database(server, name):
    """Returns its URL."""
    with psycopg.connect(server, autocommit=True) as connection:
        if not connection.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
            connection.execute(f"CREATE DATABASE {name}")
    return f"{server.rpartition('/')[0]}/{name}"


class Services(ExitStack):
    """Each server starts when it is first asked for."""

    @cached_property
    def redis(self):
        return self.enter_context(Redis())

    @cached_property
    def postgres(self):
        return self.enter_context(PostgreSQL())

    @cached_property
    def clickhouse(self):
        return self.enter_context(ClickHouseFront())

    def settings(self, parts="clickhouse redis database", front=False):
        """The settings of a new, empty installation. `front` asks for a ClickHouse that the test may stop."""
        name, real = f"raah_{secrets.token_hex(6)}", not front and os.environ.get("RAAH_TEST_CLICKHOUSE_URL")
        make = {
            "clickhouse": lambda: scratch_database(real) if real else create_database(self.clickhouse.url, name),
            "redis": lambda: self.redis.url,
            "database": lambda: postgres_database(self.postgres.url, name),
        }
        return {f"RAAH_{part.upper()}_URL": make[part]() for part in parts.split()}
