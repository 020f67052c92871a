"""The embedded server, through its socket."""

import json
import re
import signal
import socket
import sqlite3
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from raah.server.bridge import WHOLE_ANSWER_BYTES
from raah.server.launch import THREADS
from tests.support.server import CHROME, Installation


@pytest.fixture(scope="module")
def raah(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("raah")) as running:
        yield running


@pytest.fixture
def site(raah):
    return raah.project()


def page_view(site):
    return json.dumps({"pid": site.id, "url": "https://example.com/", "events": [{"type": "pageview"}]}).encode()


def stalled_sender(raah, rest=b"Content-Length: 100\r\n\r\n{"):
    sender = socket.create_connection(("127.0.0.1", raah.port))
    sender.sendall(b"POST /api/v1/ingest HTTP/1.1\r\nHost: x\r\n" + rest)
    return sender


def test_senders_that_stall_hold_up_no_beacon_and_no_page(raah, site):
    with ExitStack() as stalled:
        for _ in range(2 * THREADS):
            stalled.enter_context(stalled_sender(raah))
            stalled.enter_context(stalled_sender(raah, b"Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n"))
        assert site.send().status_code == 202
        assert site.total("pageviews") == (1,)


def test_beacons_from_many_connections_each_get_their_own_answer(raah, site):
    def send(events):
        return site.send("/", *[{"type": "custom", "name": "A"}] * events).json()["accepted"]

    sizes = [1 + number % 7 for number in range(400)]
    with ThreadPoolExecutor(16) as senders:
        assert list(senders.map(send, sizes)) == sizes
    assert site.total("events") == (sum(sizes),)


def test_senders_that_leave_before_their_answer_harm_no_other(raah, site):
    body = page_view(site)
    for path in (b"/api/v1/ingest", b"/api/v1/query"):
        for missing in (0, 1) * 20:
            with socket.create_connection(("127.0.0.1", raah.port)) as sender:
                sender.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                head = b"POST %b HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % (path, len(body) + missing)
                sender.sendall(head + body)
    assert site.send().status_code == 202
    assert site.total("pageviews") == (1,)  # The others named no user agent.
    assert "ERROR" not in raah.log.read_text()


def test_a_body_of_unstated_length_is_read_up_to_the_limit(raah, site):
    def post(*chunks):
        return raah.http.post("/api/v1/ingest", content=iter(chunks), headers={"User-Agent": CHROME}).status_code

    assert post(page_view(site)[:9], page_view(site)[9:], *[b" "] * 2000) == 202
    assert post(page_view(site), b" " * 270_000) == 413


def test_a_header_with_an_underscore_cannot_name_the_address(raah, site):
    for chosen in ("203.0.113.1", "203.0.113.2"):
        headers = {"User-Agent": CHROME, "X_Forwarded_For": chosen}
        raah.http.post("/api/v1/ingest", content=page_view(site), headers=headers)
    assert site.total("visitors pageviews") == (1, 2)


def test_bytes_that_are_not_ascii_break_no_request(raah, site):
    headers = {"User-Agent": CHROME.encode(), "Cookie": b"name=caf\xe9", "Referer": "https://example.com/é".encode()}
    assert raah.http.post("/api/v1/ingest", content=page_view(site), headers=headers).json()["accepted"] == 1
    assert raah.http.get("/caf%C3%A9/%E9", headers=headers).status_code == 404


def test_a_long_answer_arrives_whole(raah):
    (address,) = re.findall(r'"([^"]*swagger-ui-bundle\.js)"', raah.http.get("/api/docs/").text)
    reply = raah.http.get(address)
    assert len(reply.content) == int(raah.http.head(address).headers["Content-Length"]) > WHOLE_ANSWER_BYTES


def test_a_server_that_is_told_to_stop_stores_what_it_has_and_signs_off(raah, site):
    with stalled_sender(raah):
        site.send()
        assert raah.stop(signal.SIGINT) == 0
    with closing(sqlite3.connect(raah.data / "buffer.sqlite3")) as buffer:
        assert buffer.execute("SELECT count(*) FROM entries").fetchone() == (0,)
    with closing(sqlite3.connect(raah.data / "raah.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM raah_process").fetchone() == (0,)
    raah.start()


def test_a_server_under_nohup_outlives_its_terminal(tmp_path):
    raah = Installation(tmp_path)
    raah.command.insert(0, "nohup")
    with raah:
        raah.process.send_signal(signal.SIGHUP)
        assert raah.project().send().status_code == 202
