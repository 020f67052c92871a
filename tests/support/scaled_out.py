"""Runs a command whose $RAAH stands for a scaled-out installation, with new servers on loopback:

    python -m tests.support.scaled_out pytest CHECKS...

That `raah` gives each data folder its own databases, and its `serve` starts two web processes, a writer, a Celery
worker and beat.
"""

import hashlib
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

RAAH = str(Path(sys.executable).with_name("raah"))


def run_with_servers(command):
    from tests.support.services import Services

    with Services() as services:
        clickhouse = os.environ.get("RAAH_TEST_CLICKHOUSE_URL") or services.clickhouse.url
        servers = [services.redis.url, services.postgres.url, clickhouse]
        wrapper = [sys.executable, "-P", __file__, "as-raah", *servers]
        # Hundreds of processes start, and each would compile the project anew.
        environment = os.environ | {"RAAH": shlex.join(wrapper), "PYTHONDONTWRITEBYTECODE": ""}
        return subprocess.run(command, env=environment).returncode


def as_raah(redis, postgres, clickhouse, *arguments):
    folder = Path(os.environ["RAAH_DATA_DIR"])
    name = f"raah_{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"
    if not folder.exists():
        sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
        from tests.support.services import create_database, postgres_database

        postgres_database(postgres, name)
        create_database(clickhouse, name)
    os.environ["RAAH_REDIS_URL"] = redis
    os.environ["RAAH_DATABASE_URL"] = f"{postgres.rpartition('/')[0]}/{name}"
    os.environ["RAAH_CLICKHOUSE_URL"] = f"{clickhouse.rstrip('/')}/{name}"
    if arguments[0] != "serve":
        os.execv(RAAH, [RAAH, *arguments])
    # All are in this process's group, so a signal to the group reaches each.
    roles = [subprocess.Popen([RAAH, *arguments, "--role", "web", "--workers", "2"])]
    roles += [subprocess.Popen([RAAH, "serve", "--role", role, "--port", "0"]) for role in ("writer", "worker", "beat")]
    signal.signal(signal.SIGTERM, lambda *_: None)
    while all(process.poll() is None for process in roles):
        time.sleep(0.1)
    for process in roles:
        process.terminate()
    return max(process.wait() for process in roles)


if __name__ == "__main__":
    sys.exit(as_raah(*sys.argv[2:]) if sys.argv[1] == "as-raah" else run_with_servers(sys.argv[1:]))
