"""Two web processes, a writer, a Celery worker and beat on real servers. Each fault must leave every acknowledged event stored once."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from copy import copy
from types import SimpleNamespace

import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.roles import Role
from tests.support.sender import Sender
from tests.support.server import Installation, eventually

# Its tests share the processes, and stop the servers under them.
pytestmark = pytest.mark.xdist_group("scaled_out")


@pytest.fixture(scope="module")
def cluster(services, tmp_path_factory):
    settings = services.settings(front=True) | {"RAAH_METRICS_TOKEN": "secret"}
    names = {"web": "web", "other_web": "web", "writer": "writer", "worker": "worker", "beat": "beat"}
    roles = {name: Role(tmp_path_factory.mktemp(name), role, **settings) for name, role in names.items()}
    with ExitStack() as running, ThreadPoolExecutor(len(roles)) as pool:
        for role in roles.values():
            running.push(role)
        # All at once on empty databases, as Compose starts them.
        list(pool.map(Role.start, roles.values()))
        site = roles["web"].project()
        mirror = copy(site)
        mirror.raah = roles["other_web"]
        yield SimpleNamespace(**roles, site=site, mirror=mirror, settings=settings)


@pytest.fixture
def sender(cluster, services):
    """Posts to both web processes in turn."""
    sending = Sender(cluster.site, cluster.mirror)
    yield sending
    for service in services.redis, services.postgres, services.clickhouse:
        service.start()


def metrics(raah):
    text = raah.http.get("/metrics", headers={"Authorization": "Bearer secret"}).raise_for_status().text
    families = text_string_to_metric_families(text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def health(raah):
    return raah.http.get("/healthz").json()


def hold_in_mid_batch(services):
    """Leaves a writer waiting for the answer to an insert that is already stored. Returns what lets it go."""
    held = services.clickhouse.folder / "held"
    held.with_name("hold").touch()
    eventually(held.exists)
    return held.unlink


def test_web_processes_agree_on_visitors_and_on_their_secret(cluster, sender):
    with sender:
        sender.wait_for(202, 20)
    sender.assert_stored_once()
    assert cluster.site.total("visitors") == (7,)
    assert len({(role.data / "secret.key").read_text() for role in (cluster.web, cluster.other_web)}) == 1
    assert not list(cluster.web.data.glob("keys/*.key"))


def test_a_writer_that_is_killed_in_mid_batch_is_replaced(cluster, services, sender):
    with sender:
        answer = hold_in_mid_batch(services)
        cluster.writer.stop(signal.SIGKILL)
        answer()
        cluster.writer.start()
    sender.assert_stored_once()


def test_a_writer_that_wakes_up_after_its_successor_doubles_nothing(cluster, services, sender, tmp_path):
    with sender, Role(tmp_path, "writer", **cluster.settings) as successor:
        eventually(lambda: successor.log.read_text().count("now writes shard") >= 2)
        answer = hold_in_mid_batch(services)
        # Whichever of the two has this project's shard sleeps through its lease.
        sleeper = successor if "now writes shard 1" in successor.log.read_text() else cluster.writer
        sleeper.signal(signal.SIGSTOP)
        try:
            answer()
            sender.wait_for(202)
            sent = sum(map(len, sender.acknowledged.values()))
            query = {"project": cluster.site.id, "from": "2020-01-01", "to": "2099-01-01", "metrics": ["pageviews"]}
            query["filters"] = [["page", "contains", [sender.prefix]]]
            eventually(lambda: cluster.site.api("POST", "query", query).json()["rows"][0]["pageviews"] >= sent)
        finally:
            sleeper.signal(signal.SIGCONT)
        eventually(lambda: "has ended" in sleeper.log.read_text())
        sender.wait_for(202, 20)
    sender.assert_stored_once()


def test_redis_is_killed_and_restarted(cluster, services, sender):
    with sender:
        services.redis.stop()
        sender.wait_for(503)
        assert health(cluster.web)["error"] == "buffer_unavailable"
        services.redis.start()
        sender.wait_for(202, 20)
    sender.assert_stored_once()


def test_clickhouse_is_away_under_load(cluster, services, sender):
    with sender:
        services.clickhouse.stop()
        eventually(lambda: health(cluster.writer).get("retrying"))
        sender.wait_for(202, 20)
        query = {"project": cluster.site.id, "from": "2020-01-01", "to": "2099-01-01", "metrics": ["pageviews"]}
        assert cluster.site.api("POST", "query", query).json()["error"] == "store_unavailable"
        found = metrics(cluster.web)
        assert (found["raah_up", "event_store"], found["raah_up", "buffer"]) == (0, 1)
        assert found["raah_buffered_requests",] >= 20
        services.clickhouse.start()
    assert set(sender.answers) == {202}
    sender.assert_stored_once()


def test_postgresql_is_away_and_ingest_goes_on(cluster, services, sender):
    with sender:
        services.postgres.stop()
        eventually(lambda: health(cluster.web).get("retrying"))
        sender.wait_for(202, 40)
        assert cluster.site.send(pid="proj_unknown").status_code == 503
        assert metrics(cluster.web)["raah_up", "events"] == 0
        services.postgres.start()
    assert set(sender.answers) == {202}
    sender.assert_stored_once()
    eventually(lambda: not any(health(role).get("retrying") for role in (cluster.web, cluster.writer)))


def test_a_full_redis_refuses_events_and_is_emptied(cluster, services, sender):
    with sender:
        services.redis.client.config_set("maxmemory", 1)
        try:
            sender.wait_for(503)
            redis = services.redis.client
            eventually(lambda: not any(redis.xlen(key) for key in redis.scan_iter("raah:*:stream:*")))
        finally:
            services.redis.client.config_set("maxmemory", "768mb")
        sender.wait_for(202)
    sender.assert_stored_once()


def test_an_entry_that_cannot_be_stored_blocks_no_other(cluster, services, sender):
    with sender:
        for stream in services.redis.client.keys("raah:*:stream:1"):
            services.redis.client.xadd(stream, {"hit": b"\xc1 not a hit"})
        sender.wait_for(202)
    sender.assert_stored_once()
    assert metrics(cluster.web)["raah_set_aside_requests",] == 1


def test_beat_wakes_the_worker_through_redis(cluster):
    """After the faults above, if they have run."""
    with psycopg.connect(cluster.settings["RAAH_DATABASE_URL"], autocommit=True) as database:
        (job,) = database.execute(
            "INSERT INTO jobs_job (kind, folder, arguments, state, attempts, done, total, result, error, created_at) "
            "VALUES ('purge', '', '{}', 'waiting', 0, 0, 0, '{}', '', now()) RETURNING id"
        ).fetchone()
        eventually(
            lambda: database.execute("SELECT state FROM jobs_job WHERE id = %s", [job]).fetchone() == ("done",), 90
        )


def test_any_process_gives_the_metrics_of_all(cluster):
    before = metrics(cluster.writer)
    for site in cluster.site, cluster.mirror:
        site.send(agent="curl/8.5.0")
    bots = ("raah_events_dropped_total", "bot")
    eventually(lambda: metrics(cluster.writer)[bots] == before[bots] + 2)
    assert metrics(cluster.beat)["raah_processes", "web"] == 2
    assert cluster.writer.http.get("/").status_code == 404


def test_a_backup_under_load_holds_one_instant(cluster, sender, tmp_path):
    """It goes from the servers into an embedded installation."""
    with sender:
        before = set.union(*sender.acknowledged.values())
        cluster.web.run("backup", tmp_path / "raah.backup")
    sender.assert_stored_once()
    refused = cluster.web.run("restore", tmp_path / "raah.backup", "--overwrite", check=False)
    assert "Stop all its processes" in refused.stderr

    site = copy(cluster.site)
    site.raah = Installation(tmp_path / "embedded")
    site.raah.run("restore", tmp_path / "raah.backup")
    with site.raah:
        rows = site.rows("pageviews", "page", filters=[["page", "contains", [sender.prefix]]], limit=10_000)
    numbers = sorted(int(row["page"].removeprefix(sender.prefix)[:-1]) for row in rows)
    assert len(numbers) >= len(before)
    assert numbers == list(range(len(numbers)))
    assert {row["pageviews"] for row in rows} == {1}
