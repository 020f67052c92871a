"""The Docker files, as far as they can be checked without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from raah.store.connection import select
from tests.support.server import ROOT


@pytest.fixture(scope="module")
def compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version", "--short"], capture_output=True, text=True)
            if not version.returncode and not version.stdout.startswith("1."):
                done = subprocess.run([*command, "config", "--format", "json"], cwd=ROOT, capture_output=True)
                assert (done.returncode, done.stderr) == (0, b"")
                return json.loads(done.stdout)["services"]
    pytest.skip("Docker Compose 2 is not installed")


def test_only_the_web_port_is_published(compose):
    assert [name for name, service in compose.items() if service.get("ports")] == ["web"]


def test_each_role_runs_once_its_servers_are_healthy(compose):
    for role in ("web", "writer", "worker", "beat"):
        assert compose[role]["command"][:3] == ["serve", "--role", role]
        assert {name: one["condition"] for name, one in compose[role]["depends_on"].items()} == dict.fromkeys(
            ("clickhouse", "postgres", "redis"), "service_healthy"
        )


@pytest.mark.parametrize("server", ["clickhouse", "postgres", "redis"])
def test_each_server_is_pinned_checked_and_durable(compose, server):
    assert re.search(r":\d+\.\d+", compose[server]["image"])
    assert compose[server]["healthcheck"]["test"]
    mounts = compose[server]["volumes"]
    assert server in [mount["source"] for mount in mounts if mount["type"] == "volume"]
    assert all((ROOT / mount["source"]).is_file() for mount in mounts if mount["type"] == "bind")


def test_secrets_are_made_once_and_reach_every_command(tmp_path):
    def run(script, **settings):
        environment = {"PATH": os.environ["PATH"], "RAAH_SECRETS_DIR": str(tmp_path), "RAAH_PROGRAM": "env"} | settings
        lines = subprocess.check_output([ROOT / "deploy" / script], env=environment, text=True).splitlines()
        return sorted(line for line in lines if "_URL=" in line)

    assert run("raah") == []  # The image alone is the embedded mode.
    run("raah-make-secrets")
    first = run("raah")
    assert len({re.search(r":([0-9a-f]{48})@", line)[1] for line in first}) == 3
    run("raah-make-secrets")
    assert run("raah") == first
    assert "RAAH_REDIS_URL=redis://elsewhere" in run("raah", RAAH_REDIS_URL="redis://elsewhere")


def test_clickhouse_knows_its_settings_and_no_log_table_is_unbounded(store):
    elements = list(ElementTree.parse(ROOT / "deploy/clickhouse.xml").getroot())
    known = {row[0] for row in select("SELECT name FROM system.server_settings")}
    assert {one.tag for one in elements if one.text and one.text.strip()} <= known
    assert all(one.get("remove") or one.find("ttl") is not None for one in elements if one.tag.endswith("_log"))
