"""What anyone can send."""

from datetime import UTC, datetime

from ingest import wire
from ingest.decoding import Decoder
from ingest.hit import decode_hit, encode_hit
from ingest.pipeline import LineReader, process
from ingest.plausible.events import Event
from ingest.steps.agents import agents
from ingest.steps.emails import scrub_emails
from ingest.steps.errors import MAX_STACK, errors
from ingest.steps.tokens import redact_tokens, strip_urls
from raah.addresses import Proxies, format_address, parse_address
from raah.stacks import parse_stack
from tests.fuzzing.targets.base import SITE, store, target, text_of
from tests.support import traffic
from tests.support.intake import line_bytes
from tests.support.server import CHROME

NOW = int(datetime(2026, 3, 10, 10, tzinfo=UTC).timestamp() * 1000)


URL = "https://www.example.com:8443/u/caf%C3%A9/17/?utm_source=News&utm_medium=cpc&gclid=1&ref=a%40b.cc#/in?x=1"
STACKS = [
    "TypeError: x\n    at async Cart.total (https://example.com/app.3f9a1c.js?v=1:1:44)\n    at eval (eval at a (/b.js:1:2), <anonymous>:1:1)",
    "init/total<@https://example.com/app-BxK3_a9Z.js line 7 > eval:1:44\nasync*map@[native code]",
]
EVENTS = [
    traffic.PAGEVIEW | {"age": 5},
    traffic.custom("Buy", plan="Pro", seats=3) | {"revenue": {"amount": "19.9", "currency": "eur"}},
    {"type": "engagement", "ms": 900, "scroll": 40, "age": 1},
    traffic.vital("LCP", 900.5, target="#hero", parts={"ttfb": 100}),
    traffic.request("../api/17?x=1", 80, method="get", status=200, bytes=10, dns=1, operation="Cart", failed=False),
    {"type": "blocking", "url": "https://www.googletagmanager.com/gtm.js", "ms": 60},
    traffic.error("Order 17 missing", stack=STACKS[0], count=2, kind="rejection"),
]


class _Keys(dict):
    def __missing__(self, _):
        return bytes(32)


def _receive(report):
    hit, drops = process(SITE, report, 1, CHROME, NOW, _Keys())
    assert len(hit.events if hit else ()) + sum(drops.values()) == len(report.events)
    store([decode_hit(encode_hit(hit))] if hit else [])


_REPORT = {"pid": "p", "url": URL, "view": "v", "seq": 0, "release": "1.0", "language": "de-DE", "hash": True}


@target(*(_REPORT | {"events": [event]} for event in EVENTS), _REPORT | {"events": EVENTS, "route": "/u/[name]"})
def beacon(data, decode=Decoder(wire.Body).decode):  # noqa: B008
    _receive(decode(data))


@target(URL, "https://bücher.example.com./a%2520b\\c", "https://u:p@example.com/reset/eyJhbGciOiJIUzI1.e30.x")
def urls(data):
    text = text_of(data)
    events = [wire.PageView(), wire.Blocking(url=text, ms=1)]
    _receive(wire.Report(url=URL, referrer=text, route=text, events=events))
    _receive(wire.Report(url=text, hash=True, events=[*events, wire.Blocking(url="../a", ms=1)]))


@target(*STACKS, "Uncaught TypeError: Cannot read properties of null (reading 'a')", "a.b is not a function")
def stacks(data):
    text = text_of(data)
    for name in (None, "Custom"):
        if error := errors[name, text, text]:
            assert len(error[3]) <= MAX_STACK
            parse_stack(error[3])


@target(
    "to ann.o'neil+x%40b%C3%BCcher.example, token=abc123 Bearer a1b2c3",
    "/a/sk_live_abcdefgh12/aB3xK9mQ2pL7vN4cR8tY?q=1",
)
def scrubbing(data):
    text = text_of(data)
    redact_tokens(strip_urls(text))
    assert "ann@example.org" not in scrub_emails(f"{text} ann@example.org {text}")


@target(CHROME, traffic.IPHONE, "Mozilla/5.0 (Linux; Android 10; CUBOT_P20) Chrome/141.0 Mobile Safari/537.36 [FB_IAB/")
def user_agents(data):
    agents[text_of(data)]


@target("192.0.2.1, [2001:db8::7%eth0]:443, ::ffff:10.0.0.1,10.0.0.2:80")
def client_addresses(data):
    text = data.decode("latin-1")
    headers = dict.fromkeys(["HTTP_X_FORWARDED_FOR", "HTTP_X_RAAH_CLIENT_IP"], text)
    for secret in ("secret", text):
        environ = headers | {"REMOTE_ADDR": "10.0.0.1", "HTTP_X_RAAH_PROXY_SECRET": secret}
        address = Proxies(["10.0.0.0/8"], secret="secret").client_address(environ)
        assert parse_address(format_address(address)) == address


@target(
    {"n": "pageview", "u": URL, "d": "example.com/a,proj_x", "r": "https://t.co/a", "h": 1},
    {"n": "engagement", "u": "app://localhost/a", "d": "example.com", "e": 900, "sd": 120},
    {
        "name": "Buy",
        "url": URL,
        "domain": "example.com",
        "props": '{"a": 1}',
        "$": {"amount": 1, "currency": "EUR"},
        "i": False,
    },
)
def plausible_events(data):
    _receive(Event(data).report("example.com", "de"))


@target(*(line_bytes(URL, event, view="v", seq=0) for event in EVENTS))
def event_lines(data):
    hit, _ = LineReader(SITE, b"secret").read(data)
    store([decode_hit(encode_hit(hit))] if hit else [])
