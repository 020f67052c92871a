import json
from datetime import UTC, date, datetime
from io import BytesIO

import pytest
import time_machine
from django.db import OperationalError, connection

from ingest import buffers, endpoint, keys, tasks, upkeep
from ingest.hit import decode_hit
from ingest.rate import BURST, RateLimit
from ingest.registry import LOOK_UPS_PER_SECOND, Registry
from ingest.tally import SAMPLE_SIZE, Tally
from raah.intake import counts
from tests.support.intake import post
from tests.support.server import CHROME
from tests.support.traffic import PAGEVIEW

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


class ListBuffer(list):
    def append(self, hits):
        self.extend(decode_hit(hit) for _, hit in hits)


@pytest.fixture(autouse=True)
def hits(monkeypatch, settings, tmp_path):
    """A process that has just started, and what reaches its buffer."""
    settings.RAAH_DATA_DIR = tmp_path
    for name, fresh in {"registry": Registry(), "tally": Tally(), "rate_limit": RateLimit()}.items():
        monkeypatch.setattr(endpoint, name, fresh)
        monkeypatch.setattr(upkeep, name, fresh)
    monkeypatch.setattr("ingest.registry.monotonic", lambda: 1)
    keys.day_keys.clear()
    buffer = ListBuffer()
    monkeypatch.setattr(buffers, "get_buffer", lambda: buffer)
    return buffer


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(NOON, tick=False) as traveller:
        yield traveller


@pytest.fixture
def send(project):
    def send(*events, environ=None, **fields):
        body = {"pid": project.public_id, "url": "https://example.com/", "events": list(events) or [PAGEVIEW]}
        return post(body | fields, **environ or {})

    return send


@pytest.fixture
def database_away(monkeypatch):
    def refuse(*_):
        raise OperationalError("away")

    monkeypatch.setattr(connection, "close", lambda: None)
    return lambda: connection.execute_wrapper(refuse)


def counted(project):
    upkeep.upkeep()
    return {(total.reason, total.detail): total.events for total in counts.totals(project, date.min)}


def test_a_page_view_reaches_the_buffer(send, hits, project):
    answer = send(url="https://example.com/pricing?token=s3cr3t", view="k3v9", seq=2, release="1.4", language="de-AT")
    assert (answer.status, answer.body) == (202, {"accepted": 1, "dropped": {}})
    assert answer.headers["Access-Control-Allow-Origin"] == "*"
    (hit,) = hits
    assert (hit.project, hit.time, hit.seq) == (project.pk, NOON.timestamp() * 1000, 2)
    assert (hit.page.page, hit.release, hit.language) == ("/pricing", "1.4", "de")
    assert not [text for text in ("203.0.113", "Mozilla", "s3cr3t", "k3v9") if text in repr(hit)]


def test_a_preflight_is_answered_and_other_methods_are_not():
    preflight = post(b"", REQUEST_METHOD="OPTIONS")
    assert (preflight.status, preflight.headers["Access-Control-Allow-Methods"]) == (204, "POST")
    assert post(b"", REQUEST_METHOD="GET").status == 405


@pytest.mark.parametrize(
    ("fields", "status", "code", "named"),
    [
        ({"url": None}, 400, "invalid_body", "url"),
        ({"url": "/pricing"}, 400, "invalid_body", "url"),
        ({"pid": 7}, 400, "invalid_body", "pid"),
        ({"events": {}}, 400, "invalid_body", "events"),
        ({"url": "https://example.com@notexample.com/"}, 403, "foreign_domain", "notexample.com"),
        ({"url": "https://other.test\\@example.com/"}, 403, "foreign_domain", "other.test"),
        ({"pid": "proj_0"}, 404, "unknown_project", "id"),
        ({"events": [PAGEVIEW] * 501}, 413, "too_large", "500"),
        ({"events": [7] * 501}, 413, "too_large", "500"),
        ({"unknown": "x" * 256 * 1024}, 413, "too_large", "256 KiB"),
    ],
)
def test_a_refusal_names_its_cause(send, hits, fields, status, code, named):
    answer = send(**fields)
    assert (answer.status, answer.body["error"], hits) == (status, code, [])
    assert named in answer.body["detail"]
    assert answer.headers["Access-Control-Allow-Origin"] == "*"


@pytest.mark.parametrize("data", [b"", b"{not json", b"[]", b"\xff\xfe", b'{"a":' + b"[" * 100_000], ids=len)
def test_what_is_not_a_json_object_is_refused(data):
    assert post(data).body["error"] == "invalid_body"


def test_a_body_needs_no_stated_length(send):
    assert send(environ={"CONTENT_LENGTH": ""}).status == 202
    assert send(environ={"CONTENT_LENGTH": ""}, unknown="x" * 256 * 1024).status == 413


def test_one_address_is_slowed_down_past_its_burst(send, clock, project):
    assert {send().status for _ in range(BURST)} == {202}
    refused = send()
    assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
    assert send(environ={"REMOTE_ADDR": "203.0.113.8"}).status == 202
    upkeep.upkeep()
    clock.shift(1)
    assert [send().status for _ in range(101)] == [202] * 100 + [429]
    assert counted(project)["rate_limited", ""] == 2


def test_nothing_is_accepted_while_the_buffer_fails(send, hits, project):
    def fail(*_):
        raise buffers.BufferUnavailable("disk full")

    hits.append = fail
    answer = send()
    assert (answer.status, answer.headers["Retry-After"]) == (503, "5")
    assert counted(project) == {("unavailable", ""): 1}


@pytest.mark.parametrize("is_full", [False, True])
def test_requests_that_are_answered_together_share_one_write_and_its_fate(hits, project, is_full):
    def append(entries):
        writes.append(len(entries))
        if is_full:
            raise buffers.BufferUnavailable("disk full")

    def request(**fields):
        body = {"pid": project.public_id, "url": "https://example.com/", "events": [PAGEVIEW]} | fields
        environ = {
            "REQUEST_METHOD": "POST",
            "HTTP_USER_AGENT": CHROME,
            "wsgi.input": BytesIO(json.dumps(body).encode()),
        }
        return endpoint.ingest_app, environ

    writes, hits.append = [], append
    answers = endpoint.answer_together([request(), request(bot=True), request(url="/"), request()])
    status, reason = (503, "unavailable") if is_full else (202, "accepted")
    assert (writes, [answer.status for answer in answers]) == ([2], [status, 202, 400, status])
    assert counted(project) == {(reason, ""): 2, ("bot", ""): 1, ("invalid", ""): 1}


def test_every_fate_is_counted(send, project):
    noise = {"type": "error", "message": "Script error."}
    assert send(PAGEVIEW, 7, noise, capped={"error": 40}).body == {"accepted": 1, "dropped": {"invalid": 1, "noise": 1}}
    assert send(events=[], capped={"request": 3, "error": 2}).body == {"accepted": 0, "dropped": {}}
    assert send(bot=True).body == {"accepted": 0, "dropped": {"bot": 1}}
    send(url="http://localhost:3000/")
    upkeep.upkeep()
    send(url="http://localhost:3000/")
    assert counted(project) == {
        ("accepted", ""): 1,
        ("invalid", ""): 1,
        ("noise", ""): 1,
        ("bot", ""): 1,
        ("capped", "error"): 42,
        ("capped", "request"): 3,
        ("foreign_domain", "localhost"): 2,
    }
    assert counts.last_accepted(project) == NOON


def test_counts_follow_the_local_day(send, project, clock):
    project.timezone = "Asia/Kolkata"
    project.save()
    for minute in (29, 30, 31):
        clock.move_to(NOON.replace(hour=18, minute=minute))
        send()
    upkeep.upkeep()
    assert dict(project.intake_counts.values_list("day", "events")) == {date(2026, 3, 10): 1, date(2026, 3, 11): 2}


def test_refused_hosts_are_bounded(send, project):
    for number in range(50):
        send(url=f"https://host{number}.test/")
        if number % 15 == 0:
            upkeep.upkeep()
    found = counted(project)
    assert (len(found), sum(found.values())) == (counts.MAX_DETAILS + 1, 50)


def test_global_privacy_control_is_honoured_on_request(send, project):
    assert send(gpc=True).body["accepted"] == 1
    project.team.privacy_choices = {"honor_gpc": True}
    project.team.save()
    upkeep.upkeep()
    assert send(gpc=True).body["dropped"] == send(environ={"HTTP_SEC_GPC": "1"}).body["dropped"] == {"gpc": 1}
    assert send().body["accepted"] == 1


def test_a_crowded_address_is_noticed(send, project, clock):
    for number in range(SAMPLE_SIZE):
        send(environ={"REMOTE_ADDR": "172.17.0.1", "HTTP_USER_AGENT": f"{CHROME} {number}"})
    upkeep.upkeep()
    sample = counts.crowded_address(project)
    assert (sample.on_one_address, sample.public) == (SAMPLE_SIZE, False)

    clock.shift(61)
    for number in [*[0] * 50, *range(SAMPLE_SIZE)]:
        send(environ={"REMOTE_ADDR": f"203.0.113.{number}"})
    upkeep.upkeep()
    assert counts.crowded_address(project) is None


def test_a_new_project_is_found_at_once_and_changes_at_the_next_upkeep(send, make_project):
    upkeep.upkeep()
    new = make_project()
    assert send(pid=new.public_id).status == 202
    new.domains = ["example.org"]
    new.save()
    upkeep.upkeep()
    assert send(pid=new.public_id).status == 403
    new.delete()
    upkeep.upkeep()
    assert send(pid=new.public_id).status == 404


def test_unknown_ids_cost_few_queries(send, django_assert_max_num_queries):
    with django_assert_max_num_queries(LOOK_UPS_PER_SECOND):
        assert {send(pid=f"proj_{number // 2}").status for number in range(200)} == {404}
    upkeep.upkeep()
    assert send().status == 202


def test_ingest_goes_on_while_the_database_is_away(send, project, database_away):
    upkeep.upkeep()
    with database_away():
        assert send().status == 202
        upkeep.upkeep()
        assert send().status == 202
        assert send(pid="proj_new").status == 503
    assert counted(project) == {("accepted", ""): 2}
    assert send(pid="proj_new").status == 404


def test_yesterdays_key_is_destroyed_and_todays_ids_differ(send, hits, project, clock, tmp_path):
    project.timezone = "America/New_York"
    project.save()
    send()
    (path,) = tmp_path.glob("keys/*.key")
    assert path.stat().st_mode & 0o077 == 0
    secret = path.read_bytes()
    (tmp_path / "same blocks").hardlink_to(path)

    clock.move_to(datetime(2026, 3, 11, 3, 59, 59, tzinfo=UTC))
    upkeep.upkeep()
    keys.day_keys.clear()  # as in another process
    send()
    clock.shift(1)
    upkeep.upkeep()
    assert not keys.day_keys
    assert not list(tmp_path.glob("keys/*"))
    assert (tmp_path / "same blocks").read_bytes() == bytes(len(secret))
    send()
    assert hits[0].visitor == hits[1].visitor != hits[2].visitor


def test_a_key_that_cannot_be_saved_refuses_the_request(send, tmp_path):
    (tmp_path / "keys").write_text("not a folder")
    assert send().status == 503


def test_a_visitor_is_an_address_and_an_agent_on_one_project(send, hits, make_project):
    send()
    send(environ={"REMOTE_ADDR": "10.0.0.1", "HTTP_X_FORWARDED_FOR": "203.0.113.7:5123"}, touch=True)
    send(environ={"REMOTE_ADDR": "203.0.113.8"})
    send(environ={"HTTP_USER_AGENT": CHROME + " " * 600 + "x"})
    send(pid=make_project().public_id)
    assert hits[0].visitor == hits[1].visitor
    assert len({hit.visitor for hit in hits}) == 4


def test_a_byte_order_mark_and_broken_utf8_are_repaired(project, hits):
    body = json.dumps({"pid": project.public_id, "url": "https://example.com/", "events": [PAGEVIEW], "release": "a*"})
    assert post(b"\xef\xbb\xbf" + body.encode().replace(b"*", b"\xe9")).status == 202
    assert hits[0].release == "a\ufffd"


def test_a_browser_whose_agent_the_server_blanked_is_a_person(send, hits):
    assert send(environ={"HTTP_USER_AGENT": ""}).body["dropped"] == {"bot": 1}
    assert send(environ={"HTTP_USER_AGENT": "", "HTTP_ACCEPT_LANGUAGE": "zh"}).body["accepted"] == 1
    assert not any(hits[0].device)


def test_an_unforeseen_failure_is_answered_in_json_and_logged_without_the_sender(send, hits, caplog):
    hits.append = lambda *_: 1 / 0
    answer = send()
    assert (answer.status, answer.body["error"]) == (500, "server_error")
    assert "ZeroDivisionError" in caplog.text
    assert "203.0.113.7" not in caplog.text


def test_old_counts_are_forgotten(send, project, clock):
    for days in (0, 1):
        clock.shift(days * 86400)
        send()
    upkeep.upkeep()
    clock.shift(counts.KEEP_DAYS * 86400)
    tasks.forget_old_counts()
    assert counted(project) == {("accepted", ""): 1}
