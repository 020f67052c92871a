import json
import math
import pickle
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ingest import hit, wire
from ingest.decoding import Decoder, load_leniently
from ingest.pipeline import LineReader
from ingest.refusals import InvalidBody
from raah.errors import RaahError
from tests.support.intake import event_of, hit_of, line_bytes, read, reader
from tests.support.traffic import PAGEVIEW

REQUEST = {"type": "request", "kind": "api", "url": "https://api.example.com/a", "duration": 5}
EVENTS = [
    PAGEVIEW | {"age": 5},
    {"type": "custom", "name": "Buy", "props": {"a": 1}, "revenue": {"amount": 1.5, "currency": "eur"}},
    {"type": "engagement", "ms": 10, "scroll": 5},
    {"type": "vital", "name": "LCP", "value": 1, "target": "img", "parts": {"a": 1}},
    REQUEST | {"method": "GET", "status": 200, "operation": "Q", "failed": False, "bytes": 1, "dns": 1, "ttfb": 1},
    {"type": "blocking", "url": "https://cdn.test/a.js", "ms": 60},
    {"type": "error", "message": "boom", "name": "Error", "stack": "f@https://a.test/a.js:1:2", "count": 2},
]
FIELDS = {"view": "v", "seq": 1, "referrer": "https://a.test/", "release": "1", "route": "/", "language": "de"}


def custom(name="Signup", **fields):
    return {"type": "custom", "name": name, **fields}


def leaves(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    elif hasattr(value, "__struct_fields__"):
        value = [getattr(value, name) for name in value.__struct_fields__]
    return [leaf for part in value for leaf in leaves(part)] if isinstance(value, list | tuple) else [value]


@pytest.mark.parametrize(
    "event",
    [
        7,
        None,
        {},
        {"type": "hologram"},
        {"type": ["pageview"]},
        {"type": "custom"},
        custom(" \0"),
        {"type": "engagement", "ms": -1},
        {"type": "vital", "name": "FID", "value": 1},
        {"type": "vital", "name": "LCP", "value": "soon"},
        {"type": "vital", "name": "LCP", "value": 600_001},
        {"type": "vital", "name": "CLS", "value": 100.5},
        REQUEST | {"duration": math.inf},
        REQUEST | {"kind": "image"},
        REQUEST | {"url": "data:text/plain,hello"},
        {"type": "blocking", "url": "", "ms": 60},
        {"type": "error", "message": 7},
    ],
    ids=str,
)
def test_an_unusable_event_costs_no_other(event):
    stored, drops = read("/", PAGEVIEW, event, custom())
    assert (stored.events, drops) == ([hit.PageView(0), hit.Custom(0, "Signup")], {"invalid": 1})


@pytest.mark.parametrize("bad", ['"abc"', "1e999", "-1", "NaN", "[1]", "true", "4294967296", "9" * 5000], ids=len)
def test_a_bad_optional_field_is_left_out(bad):
    data = line_bytes("/", REQUEST | {"dns": "*", "bytes": "*", "status": "*", "tcp": 0}, seq="*", view="v")
    stored, _ = reader().read(data.replace(b'"*"', bad.encode()))
    (request,) = stored.events
    assert (request.dns, request.bytes, request.status, request.tcp, stored.seq) == (None, None, None, 0, None)


def test_text_is_repaired():
    names = ["Sign\0up", "Cut \ud83d", "\ude00\ud83d\ude00", "C:\\u0000\\ud83d", "😀" * 500]
    stored = hit_of("/a%00b", *map(custom, names))
    assert [event.name for event in stored.events] == ["Signup", "Cut \ufffd", "\ufffd😀", names[3], "😀" * 120]
    assert stored.page.page == "/ab"


def test_properties_are_flat_text():
    props = {"n": 3, "whole": 3.0, "part": 0.5, "yes": True, "text": "a", "none": None}
    expected = {"n": "3", "whole": "3", "part": "0.5", "yes": "true", "text": "a"}
    assert event_of(custom(props=props)).props == expected
    assert event_of(custom(props=props | {"deep": {"a": 1}, "list": []})).props == expected
    assert len(event_of(custom(props={f"p{number}": 1 for number in range(99)})).props) == 30


@pytest.mark.parametrize(
    ("revenue", "stored"),
    [
        ({"amount": 19.99, "currency": "eur"}, (19.99, "EUR")),
        ({"amount": "-5.50", "currency": "USD"}, (-5.5, "USD")),
        ({"amount": 1e12, "currency": "USD"}, (0, "")),
        ({"amount": 5, "currency": "dollars"}, (0, "")),
        ({"amount": 5}, (0, "")),
    ],
)
def test_revenue(revenue, stored):
    event = event_of(custom(revenue=revenue))
    assert (event.amount, event.currency) == stored


def test_a_request_keeps_its_measurements():
    event = event_of(
        REQUEST | {"method": "patch", "status": 200.0, "bytes": 9, "failed": True, "tls": 2, "download": 3}
    )
    assert event == hit.Request(
        0, "api", "api.example.com/a", "api.example.com", "", 5, "PATCH", 200, "", True, 9, tls=2, download=3
    )


def test_an_action_is_never_dated_before_its_day():
    old = {"age": 10**12}
    stored = hit_of("/", PAGEVIEW | old, custom(**old), REQUEST | old, custom(age=-5), time="2026-03-10T00:00:02Z")
    assert [event.age for event in stored.events] == [2000, 2000, 86_400_000, 0]


def test_a_view_has_one_page_view():
    assert read("/", PAGEVIEW, PAGEVIEW, view="v")[1] == {"invalid": 1}
    stored, drops = read("/", PAGEVIEW, PAGEVIEW, seq=3)
    assert (len(stored.events), stored.view, stored.seq, drops) == (2, 0, None, {})


def test_a_view_is_its_projects_own():
    assert hit_of(view="a").view == hit_of(view="a", ip="192.0.2.1").view
    assert len({hit_of(view="a").view, hit_of(view="b").view, hit_of(view="a", settings={"pk": 2}).view}) == 3


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"time": None}, "time is unusable"),
        ({"time": "2026-03-10T10:00:00"}, "no offset"),
        ({"time": "10/03/2026"}, "not an ISO 8601 time"),
        ({"time": "0001-01-01T00:00:00+05:00"}, "years 2000 to 2099"),
        ({"ip": "localhost"}, "ip is not"),
        ({"user_agent": 5}, "user_agent"),
        ({"url": "https://example.org/"}, "example.org is not one of"),
        ({"padding": "x" * 300_000}, "over the limit"),
    ],
)
def test_a_bad_line_names_its_fault(fields, cause):
    with pytest.raises(RaahError, match=cause) as raised:
        read(**fields)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize(
    "time", ["2026-03-10T10:00:00.123Z", "2026-03-10 15:30:00.1239+0530", "2026-03-10t10:00:00,123z"]
)
def test_a_lines_time_in_any_spelling(time):
    assert hit_of(time=time).time == 1773136800123


def test_blank_lines_and_line_ends_are_no_fault():
    assert reader().read(b" \r\n") == (None, {})
    assert reader().read(line_bytes() + b"\r\n") == read()


def test_an_imports_processes_agree_on_visitors_and_nothing_else_does():
    first = reader(excluded_networks=["10.0.0.0/8"], excluded_paths=["/x*"])
    visitor = first.read(line_bytes())[0].visitor
    site = pickle.loads(pickle.dumps(first._site))
    assert LineReader(site, b"secret").read(line_bytes(time="2026-03-10T23:59:59.9999Z"))[0].visitor == visitor
    assert LineReader(site, b"secret").read(line_bytes(time="2026-03-11T00:00:00Z"))[0].visitor != visitor
    assert LineReader(site, b"another").read(line_bytes())[0].visitor != visitor


@pytest.mark.parametrize(
    ("report", "reason"),
    [
        ({"ip": "::ffff:192.0.2.200"}, "excluded_address"),
        ({"ip": "2001:db8::1"}, "excluded_address"),
        ({"url": "https://a.staging.example.com/"}, "excluded_host"),
        ({"url": "http://localhost:3000/"}, "excluded_host"),
        ({"url": "/admin/users?page=2"}, "excluded_path"),
        ({"url": "/admin/"}, "excluded_path"),
        ({"url": "/%5Bdraft%5D"}, "excluded_path"),
        ({"url": "/administration"}, None),
        ({"url": "/d"}, None),
    ],
)
def test_exclusions(report, reason):
    excluding = {
        "excluded_networks": ["192.0.2.128/25", "2001:db8::/32"],
        "excluded_hosts": ["staging.example.com", "localhost"],
        "excluded_paths": ["/admin/*", "/[draft]/"],
    }
    stored, drops = read(settings=excluding, **report)
    assert (stored is None, drops) == ((True, {reason: 1}) if reason else (False, {}))


texts = st.text(st.characters(exclude_categories=()) | st.sampled_from("\0\ud83d\\%@/:?#"), max_size=12)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)


def spoiled(sound):
    return st.dictionaries(st.sampled_from(sorted(sound)), values, max_size=2).map(lambda bad: sound | bad)


@settings(max_examples=300)
@given(texts, spoiled(FIELDS), st.lists(st.sampled_from(EVENTS).flatmap(spoiled), max_size=4))
def test_whatever_is_sent_is_counted_and_fits_the_store(path, fields, events):
    stored, drops = read(f"/{path}", custom(), *events, **fields)
    assert len(stored.events) + sum(drops.values()) == len(events) + 1
    assert hit.decode_hit(hit.encode_hit(stored)) == stored
    assert not [text for text in leaves(stored) if isinstance(text, str) and "\0" in text]
    assert all(abs(number) < 1e12 for number in leaves(stored.events) if isinstance(number, int | float))


@given(st.lists(st.sampled_from(EVENTS), max_size=4), st.text(max_size=20))
def test_repairing_a_sound_report_changes_nothing(events, release):
    data, decoder = line_bytes("/", *events, release=release), Decoder(wire.Line)
    assert decoder.repair(load_leniently(data)) == decoder.decode(data)


@pytest.mark.parametrize("address", ["ann.lee+x@mail.example.org", "ann.lee%2Bx%40mail.example.org"])
def test_no_field_keeps_an_email_address(address):
    def poison(value):
        if isinstance(value, dict):
            free = value.keys() - {"type", "kind"} - ({"name"} if value.get("type") == "vital" else set())
            return {
                key.replace("a", address) if key == "a" else key: poison(part) if key in free else part
                for key, part in value.items()
            }
        return f"{value}/{address}" if isinstance(value, str) else value

    url = f"/u/{address}?utm_source={address}&utm_term=to+{address}#/{address}"
    stored = hit_of(url, *map(poison, EVENTS), hash=True, **poison(FIELDS))
    text = json.dumps(leaves(stored))
    assert len(stored.events) == len(EVENTS)
    assert "ann" not in text
    assert "example.org" not in text
    assert stored.page.page == "/u/[email]#/[email]"


@given(st.lists(st.sampled_from(["\\", "\\u", "u", "\0", "\\u0000", "0000", "00", "d800", "d8", "dc00"]), max_size=6))
@example(["\\u", "\0", "d800"])
@example(["\\u", "\\u0000", "0000"])
def test_taking_out_a_nul_makes_no_other_bad_character(pieces):
    with suppress(InvalidBody):
        assert b"\0" not in load_leniently(f'"{"".join(pieces)}"'.encode()).encode()
