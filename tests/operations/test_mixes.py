"""Each server works by itself and with the others, and what cannot work is refused at the start."""

from itertools import combinations

import psycopg
import pytest

from tests.support.formats import figures, releases
from tests.support.server import Installation, free_port

PARTS = ("clickhouse", "redis", "database")
# Redis by itself is below, and needs no restore.
MIXES = [" ".join(mix) for size in (1, 2, 3) for mix in combinations(PARTS, size) if mix != ("redis",)]


def refusal(raah, *options):
    done = raah.run("serve", "--port", raah.port, *options, check=False)
    assert done.returncode
    assert "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize("parts", MIXES)
def test_an_embedded_installation_moves_to_servers(parts, services, tmp_path):
    stored, raah = releases()[-1], Installation(tmp_path, **services.settings(parts))
    raah.run("restore", stored.backup)
    site = stored.site(raah)
    with raah:
        assert figures(site) == stored.figures
        assert site.send("/after").status_code == 202
        assert site.total("pageviews", filters=[["page", "is", ["/after"]]]) == (1,)
    embedded = {"clickhouse": "clickhouse", "redis": "buffer.sqlite3", "database": "raah.sqlite3"}
    assert not [name for part, name in embedded.items() if part in parts and (raah.data / name).exists()]


def test_redis_takes_over_from_an_embedded_buffer_that_is_not_empty(services, tmp_path):
    stored, raah = releases()[-1], Installation(tmp_path, RAAH_CLICKHOUSE_URL="", **services.settings("redis"))
    stored.unpack(raah)
    site = stored.site(raah)
    with raah:
        assert figures(site) == stored.figures
        site.send("/after")
        assert site.total("pageviews", filters=[["page", "is", ["/after"]]]) == (1,)
    assert not (raah.data / "buffer.sqlite3").exists()


@pytest.mark.parametrize(
    ("part", "setting"), [("clickhouse", "RAAH_CLICKHOUSE_URL"), ("database", "RAAH_DATABASE_URL")]
)
def test_a_server_is_not_swapped_in_under_existing_data(part, setting, services, tmp_path):
    raah = Installation(tmp_path, **{"RAAH_CLICKHOUSE_URL": ""} | services.settings(part))
    releases()[-1].unpack(raah)
    assert f"has {setting} changed?" in refusal(raah)


def test_a_restore_drops_no_table_of_another_program(services, tmp_path):
    settings = services.settings("database")
    with psycopg.connect(settings["RAAH_DATABASE_URL"], autocommit=True) as database:
        database.execute("CREATE TABLE account_balance AS SELECT 1")
        refused = Installation(tmp_path, **settings).run("restore", releases()[-1].backup, "--overwrite", check=False)
        assert "another program's tables" in refused.stderr
        assert database.execute("TABLE account_balance").fetchall() == [(1,)]


def test_several_processes_need_all_three_servers(services, tmp_path):
    raah = Installation(tmp_path, RAAH_CLICKHOUSE_URL="", **services.settings("redis"))
    assert "--role web needs RAAH_CLICKHOUSE_URL and RAAH_DATABASE_URL" in refusal(raah, "--role", "web")


def test_a_redis_that_evicts_is_refused(services, tmp_path):
    services.redis.client.config_set("maxmemory-policy", "allkeys-lru")
    try:
        assert "noeviction" in refusal(Installation(tmp_path, **services.settings("redis")))
    finally:
        services.redis.client.config_set("maxmemory-policy", "noeviction")


@pytest.mark.parametrize(
    ("setting", "url", "cause"),
    [
        ("RAAH_REDIS_URL", "redis://:hunter2@127.0.0.1:{port}", "RAAH_REDIS_URL cannot be used"),
        ("RAAH_CLICKHOUSE_URL", "http://raah:hunter2@127.0.0.1:{port}/raah", "ClickHouse cannot be used"),
        ("RAAH_DATABASE_URL", "postgres://raah:hunter2@127.0.0.1:{port}/raah", "database cannot be used"),
        ("RAAH_DATABASE_URL", "mysql://raah:hunter2@127.0.0.1:{port}/raah", "must look like postgres://"),
    ],
)
def test_a_server_that_cannot_be_reached_is_named(setting, url, cause, tmp_path):
    line = refusal(Installation(tmp_path, **{setting: url.format(port=free_port())}))
    assert cause in line
    assert "hunter2" not in line
