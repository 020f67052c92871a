import random
import string
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.steps.emails import scrub_emails
from ingest.steps.labels import clean
from ingest.steps.tokens import redact_tokens, strip_urls
from tests.support.intake import event_of, hit_of

SECRET = "Zk3Jq9Xw2LmB7vRt5NcY8pHd"


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("to 'o'neil@example.co.uk', bo@163.com.", "to '[email]', [email]."),
        ("/u/Ann%40Example.com/edit", "/u/[email]/edit"),
        ("sent%20to%20ann%2Bx%2540example%2Ecom", "sent%20to%20[email]"),
        ("%61%6E%6E%40%61%2E%63%6F", "[email]"),
        ("jörg@bücher.example", "[email]"),
        ("ann@example.com.png", "[email].png"),
        ("ann@example.com@example.org", "[email]@example.org"),
    ],
)
def test_addresses_are_scrubbed(text, scrubbed):
    assert scrub_emails(text) == scrubbed


@pytest.mark.parametrize(
    "text",
    [
        "/@ann.lee",
        "logo@2x.png",
        "react@18.2.0-rc.next",
        "render@app.js:1:2",
        "f@https://a.test/a.js",
        "40%40 off",
        "a@b",
    ],
)
def test_other_uses_of_the_at_sign_stay(text):
    assert scrub_emails(text) == text


@given(
    st.from_regex(r"[a-zé0-9][a-z0-9._+-]{0,12}@[a-z][a-z0-9-]{0,8}\.(com|co\.uk|xn--p1ai)", fullmatch=True),
    st.integers(0, 2),
)
def test_an_address_is_scrubbed_however_often_it_is_encoded(address, times):
    for _ in range(times):
        address = quote(address)
    assert scrub_emails(f"to {address}, then") == "to [email], then"


def test_cutting_leaves_no_half_address():
    assert clean("write to ann.lee@example.com", 18) == "write to [email]"


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        (f"/reset/{SECRET}", "/reset/[token]"),
        (f"/reset/MQ/c3k2ab-{'9f' * 16}", "/reset/MQ/c3k2ab-[token]"),
        ("/in/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln/next", "/in/[token]/next"),
        ("bad key sk_test_abcdefghijkl", "bad key [token]"),
        ("Authorization: Bearer abc123.def", "Authorization: Bearer [token]"),
        ('{"password":"correct horse","a":1}', '{"password":"[token]","a":1}'),
        ("api_key=opensesame&x=1", "api_key=[token]&x=1"),
    ],
)
def test_tokens_are_redacted(text, redacted):
    assert redact_tokens(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "/blog/10-ways-to-speed-up-a-b-tests-in-2026",
        "/@ann/why-we-left-k8s-3f9a1c2d4e5b",
        "/Apple-iPhone-15-Pro-256GB/dp/B0CHX1W1XY",
        "/wiki/Donaudampfschifffahrtsgesellschaft",
        "/files/IMG_20260310_142233_HDR.jpg",
        "/docs/WebGL2RenderingContext/texImage2D",
        "/orders/3F2B8C1E-9d4a-4e6f-8a7b-0c1d2e3f4a5b",
        "/orders/507f1f77bcf86cd799439011",
        "/orders/12345678901234567890123456789012345",
        "Unexpected token: punc",
        "Unexpected token '<'",
        "Invalid password: too short",
        "Bearer token is missing",
        "__WEBPACK_IMPORTED_MODULE_12__.getElementsByTagNameNS",
        "XMLHttpRequestEventTarget.toJSONWithHTMLAndCSS",
        f"at f (https://example.com/main.{'9f' * 16}.chunk.js:1:2)",
    ],
)
def test_words_slugs_and_ids_stay(text):
    assert redact_tokens(text) == text


@pytest.mark.parametrize(
    ("alphabet", "length"),
    [
        (string.ascii_letters + string.digits, 24),
        (string.ascii_letters + string.digits + "-_", 43),
        (string.ascii_lowercase + string.digits, 32),
        ("0123456789abcdef", 32),
    ],
)
def test_nearly_every_random_token_is_caught(alphabet, length):
    draw = random.Random(1)
    tokens = ["".join(draw.choices(alphabet, k=length)) for _ in range(1000)]
    assert sum(redact_tokens(f"/t/{token}") == "/t/[token]" for token in tokens) >= 980


@pytest.mark.parametrize(
    ("text", "stripped"),
    [
        ("at f (https://a.test/a.js?v=7#x:10:20)", "at f (https://a.test/a.js:10:20)"),
        ("GET https://ann:pw@a.test/x?key=1 failed", "GET https://a.test/x failed"),
        ("GET /api/x?key=1&b=2 failed. Why?", "GET /api/x failed. Why?"),
    ],
)
def test_urls_in_text_lose_their_queries(text, stripped):
    assert strip_urls(text) == stripped


def test_a_token_is_stored_nowhere():
    url = f"https://other.test/t/{SECRET}"
    error = {"type": "error", "message": f"bad {SECRET}", "stack": f"Error: bad {SECRET}\n    at {url}?s=short:1:2"}
    events = [
        error,
        {"type": "request", "kind": "api", "url": url, "duration": 1},
        {"type": "blocking", "url": url, "ms": 1},
    ]
    assert SECRET not in repr(hit_of(f"/t/{SECRET}", *events, referrer=url))
    assert SECRET not in repr(hit_of("/", route=f"/t/{SECRET}"))
    assert event_of(error).stack == "Error: bad [token]\n    at https://other.test/t/[token]:1:2"
