import gzip
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import time_machine

from ingest import geoip_download, tasks
from ingest.steps.places import Places
from raah.addresses import parse_address
from raah.intake import geoip
from raah.projects.privacy import Privacy
from tests.support.intake import write_geoip


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2027, 1, 1, 3, tzinfo=UTC), tick=False) as traveller:
        yield traveller


@pytest.fixture(autouse=True)
def mirror(monkeypatch, settings, tmp_path):
    """Stands in for DB-IP: serves `files` and records what was `asked`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path[1:])
            content = server.files.get(self.path[1:])
            self.send_response(404 if content is None else 200)
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked = {}, []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(geoip_download, "URL", f"http://127.0.0.1:{server.server_port}/{{kind}}-{{month}}")
    settings.RAAH_DATA_DIR, settings.RAAH_GEOIP_DOWNLOAD = tmp_path, True
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def packed(tmp_path):
    def packed(city="Lund", database_type="DBIP-City-Lite"):
        records = {"203.0.113.0/24": {"city": {"names": {"en": city}}}}
        return gzip.compress(write_geoip(tmp_path / "made", database_type, records).read_bytes())

    return packed


def run_task():
    tasks.renew_geoip()
    for thread in threading.enumerate():
        if thread.name.startswith("geoip-"):
            thread.join()


def city_in(places):
    places.reload()
    return places.find(parse_address("203.0.113.7"), Privacy()).city


def test_both_databases_are_fetched_once(mirror, packed):
    mirror.files = {"city-2027-01": packed(), "asn-2027-01": packed(database_type="DBIP-ASN-Lite")}
    assert geoip.status() == (False, False, False, True)
    run_task()
    run_task()
    assert sorted(mirror.asked) == ["asn-2027-01", "city-2027-01"]
    assert geoip.status() == (True, True, True, False)


def test_last_month_serves_until_this_one_is_out(mirror, packed, clock):
    places = Places()
    assert city_in(places) == ""
    mirror.files = {"city-2026-12": packed("Lund")}
    for _ in range(2):
        geoip_download.renew("city")
        clock.shift(3600)
    assert (city_in(places), mirror.asked.count("city-2026-12")) == ("Lund", 1)
    mirror.files["city-2027-01"] = packed("Malmö")
    geoip_download.renew("city")
    assert city_in(places) == "Malmö"


@pytest.mark.parametrize("fault", ["cut short", "not gzip", "not a database", "another kind", "too large"])
def test_a_bad_download_leaves_the_old_database(mirror, packed, clock, monkeypatch, caplog, tmp_path, fault):
    mirror.files = {"city-2027-01": packed("Lund")}
    geoip_download.renew("city")
    clock.shift(31 * 86400)
    mirror.files["city-2027-02"] = {
        "cut short": packed("Malmö")[:-4],
        "not gzip": b"<html>",
        "not a database": gzip.compress(b"<html>"),
        "another kind": packed("Malmö", "DBIP-ASN-Lite"),
        "too large": packed("Malmö"),
    }[fault]
    if fault == "too large":
        monkeypatch.setattr(geoip_download, "MAX_BYTES", 100)
    geoip_download.renew("city")
    assert city_in(Places()) == "Lund"
    assert "Could not fetch" in caplog.text
    assert not list(tmp_path.glob("geoip/*.part"))


def test_failures_back_off(mirror, clock):
    tried = []
    for minute in range(30):
        if geoip_download.is_due("city"):
            geoip_download.renew("city")
            tried.append(minute)
        clock.shift(60)
    assert tried == [0, 1, 5, 21]


def test_a_deleted_database_is_fetched_again(mirror, packed):
    mirror.files = {"city-2027-01": packed()}
    geoip_download.renew("city")
    geoip.path_of("city").unlink()
    geoip_download.renew("city")
    assert geoip.status().places


def test_nothing_is_fetched_when_turned_off_or_given(mirror, settings, tmp_path):
    settings.RAAH_GEOIP_DOWNLOAD = False
    run_task()
    settings.RAAH_GEOIP_DOWNLOAD = True
    settings.RAAH_GEOIP_CITY = str(write_geoip(tmp_path / "own.mmdb", "GeoLite2-City", {"203.0.113.0/24": {"a": 1}}))
    settings.RAAH_GEOIP_ASN = __file__
    run_task()
    assert mirror.asked == []
    assert geoip.status() == (True, False, False, False)
