import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st
from standardwebhooks import Webhook, WebhookVerificationError

from alerts.channels.kinds import NotSent
from alerts.channels.message import Message, cut

NAME = 'A & <b>B</b> "C" \\ <!channel> @everyone [x](y)'
SUMMARY = 'A quote ", a backslash \\ and\na new line'


def message(type="monitor.down", **data):
    data = {
        "name": NAME,
        "summary": SUMMARY,
        "project": {"name": "Shop"},
        "url": "http://raah.test/i/1",
        "key": "k",
    } | data
    return Message("msg_1", {"type": type, "timestamp": "2026-03-10T12:00:00+00:00", "data": data})


@pytest.fixture
def sent(make_channel, receiver):
    def send(kind, told=None, **fields):
        channel = make_channel(kind, **fields)
        channel.service.send(channel, told or message())
        return receiver.calls[-1]

    return send


def units(text):
    return len(text.encode("utf-16-le")) // 2


LONG = message(name="😀" * 100, summary="😀<" * 5000)


def test_a_webhook_verifies_and_parses_back_to_the_same_text(channel, receiver):
    channel.service.send(channel, message(name=NAME + "é😀"))
    (call,) = receiver.calls
    data = Webhook(channel.secret).verify(call.body, call.headers)["data"]
    assert (data["name"], data["summary"], call.headers["webhook-id"]) == (NAME + "é😀", SUMMARY, "msg_1")
    with pytest.raises(WebhookVerificationError):
        Webhook(channel.secret).verify(call.body + b" ", call.headers)


def test_slack_gets_no_markup_from_users(sent):
    body = sent("slack").json()
    assert "A &amp; &lt;b&gt;B&lt;/b&gt;" in body["text"]
    assert "<" not in body["text"]
    header, section, _ = body["blocks"]
    assert (header["text"]["type"], section["text"]["type"], section["text"]["text"]) == (
        "plain_text",
        "plain_text",
        SUMMARY,
    )
    assert NAME in header["text"]["text"]
    header, section, _ = sent("slack", LONG).json()["blocks"]
    assert (units(header["text"]["text"]) <= 150, units(section["text"]["text"]) <= 3000) == (True, True)


def test_discord_pings_nobody_and_confirms(sent):
    call = sent("discord")
    assert (call.path, call.json()["allowed_mentions"]) == ("/?wait=true", {"parse": []})
    assert r"\[x\](y)" in call.json()["embeds"][0]["title"]
    (embed,) = sent("discord", LONG).json()["embeds"]
    assert (units(embed["title"]) <= 256, units(embed["description"]) <= 4096) == (True, True)


def test_teams_gets_a_small_card_of_literal_text(sent):
    (attachment,) = sent("teams").json()["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    runs = [run for block in attachment["content"]["body"] for run in block["inlines"]]
    assert [run["text"] for run in runs] == [f"Down: {NAME} (Shop)", *SUMMARY.splitlines()]
    assert len(sent("teams", message(summary="\x01" * 50_000)).body) < 28_000


def test_pagerduty_resolves_what_it_triggered(sent):
    trigger, resolve = (sent("pagerduty", one, token="R1").json() for one in (LONG, message("monitor.up")))
    assert resolve == {"routing_key": "R1", "dedup_key": trigger["dedup_key"], "event_action": "resolve"}
    assert (trigger["event_action"], trigger["payload"]["severity"]) == ("trigger", "critical")
    assert units(trigger["payload"]["summary"]) <= 1024


def test_telegram_gets_plain_text_with_its_link_kept(sent):
    call = sent("telegram", token="1:abc", recipient="-42")
    assert (call.path, call.json()["chat_id"], "parse_mode" in call.json()) == ("/bot1:abc/sendMessage", "-42", False)
    assert NAME in call.json()["text"]
    text = sent("telegram", LONG, token="1:abc", recipient="-42").json()["text"]
    assert units(text) <= 4096
    assert text.endswith("http://raah.test/i/1")


def test_ntfy_gets_json_at_its_root(sent, receiver):
    call = sent("ntfy", LONG, url=f"{receiver.url}push/alerts", token="tk_1")
    assert (call.path, call.json()["topic"], call.headers["authorization"]) == ("/push/", "alerts", "Bearer tk_1")
    assert len(call.json()["message"].encode()) <= 4096


def test_mail_is_plain_text_without_entities_or_smuggled_headers(make_channel, mail):
    channel = make_channel("email", url="mailto:ada@example.org; bo@example.org")
    channel.service.send(channel, message(name=f"{NAME}\nBcc: eve@example.org"))
    (letter,) = mail
    assert (letter["To"], letter["Bcc"]) == ("ada@example.org, bo@example.org", None)
    assert letter["Subject"].strip() == f"Down: {NAME} Bcc: eve@example.org (Shop)"
    assert letter.get_content().splitlines()[:2] == SUMMARY.splitlines()
    unknown = make_channel("email", url="", recipient="nobody@example.org")
    with pytest.raises(NotSent) as caught:
        unknown.service.send(unknown, message())
    assert caught.value.final


@pytest.mark.parametrize(
    ("kind", "headers", "body", "seconds"),
    [
        ("slack", {"Retry-After": "30"}, b"", 30),
        ("webhook", {"Retry-After": "Tue, 10 Mar 2026 12:01:00 GMT"}, b"", 60),
        ("webhook", {"Retry-After": "nan"}, b"", 0),
        ("discord", {}, b'{"retry_after": 2.5}', 2.5),
        ("discord", {}, b"[[", 0),
        ("telegram", {}, b'{"parameters": {"retry_after": 14}}', 14),
    ],
)
def test_each_service_is_asked_how_long_to_wait(sent, receiver, clock, kind, headers, body, seconds):
    receiver.status, receiver.headers, receiver.body = 429, headers, body
    with pytest.raises(NotSent, match="HTTP 429") as caught:
        sent(kind, token="1:a", recipient="1")
    assert (caught.value.retry_after, caught.value.final) == (seconds, False)


@pytest.mark.parametrize(
    ("kind", "fields", "wrong"),
    [
        ("slack", {"url": ""}, "url"),
        ("webhook", {"url": "http://127.0.0.2/"}, "url"),
        ("ntfy", {"url": "http://ntfy.test"}, "url"),
        ("telegram", {"token": "1:a/../b", "recipient": "1"}, "token"),
        ("pagerduty", {}, "token"),
        ("email", {"url": "", "recipient": "ada"}, "recipient"),
    ],
)
def test_a_channel_that_cannot_work_is_refused(make_channel, kind, fields, wrong):
    with pytest.raises(ValidationError) as caught:
        make_channel(kind, **fields)
    assert list(caught.value.message_dict) == [wrong]


@given(st.text(), st.integers(4, 30), st.sampled_from(["utf-8", "utf-16-le"]))
def test_text_is_cut_between_characters(text, limit, encoding):
    short = cut(text, limit, encoding)
    assert len(short.encode(encoding)) <= limit * len(" ".encode(encoding))
    assert short == text or text.startswith(short[:-1])
