"""Every name here is answered by a stub, and every address that is called is a loopback server of the test's own."""

import gzip
import socket
import ssl
import time
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from raah import outbound
from raah.outbound import CallFailed, Refused, call
from raah.outbound.targets import is_allowed
from tests.support.receiver import Receiver
from tests.support.server import free_port


@pytest.fixture(autouse=True)
def names(monkeypatch, settings):
    settings.RAAH_ALLOW_PRIVATE_TARGETS = ["127.0.0.1/32"]
    known = {"service.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]}

    def resolve(host):
        if host not in known:
            raise socket.gaierror
        return known[host]() if callable(known[host]) else known[host]

    monkeypatch.setattr(outbound.network, "resolve", resolve)
    return known


@pytest.fixture
def server():
    with Receiver() as running:
        yield running


@pytest.fixture
def inside():
    """Stands for a private service: it is on loopback, but outside the allowed network."""
    with Receiver("127.0.0.2") as running:
        yield running
        assert running.calls == []


def redirect(to, status=302):
    return lambda handler: handler.answer(status, {"Location": to})


def test_only_public_addresses_are_classed_as_allowed(settings):
    settings.RAAH_ALLOW_PRIVATE_TARGETS = []
    private = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255"
    private += " :: ::1 fc00::1 fe80::1 fec0::1 ff02::1 ::ffff:100.64.0.1 ::7f00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1 2001:db8::1"
    assert [address for address in private.split() if is_allowed(address)] == []
    assert all(map(is_allowed, ["81.2.69.160", "::ffff:81.2.69.160", "2a02:cf40::1"]))


@given(st.integers(0, 2**32 - 1))
def test_an_ipv4_address_is_classed_the_same_inside_ipv6(number):
    assert is_allowed(str(IPv4Address(number))) == is_allowed(f"::ffff:{IPv4Address(number)}")


def test_nothing_private_is_called_by_default(settings, server):
    settings.RAAH_ALLOW_PRIVATE_TARGETS = []
    for host in ("127.0.0.1", "service.test", "[::ffff:127.0.0.1]"):
        with pytest.raises(Refused, match="RAAH_ALLOW_PRIVATE_TARGETS"):
            call(f"http://{host}:{server.port}/")
    assert server.calls == []


@pytest.mark.parametrize("host", ["127.2", "2130706434", "0x7f000002", "mixed.test"])
def test_what_a_name_resolves_to_is_checked(names, inside, host):
    names[host] = ["127.0.0.1", "127.0.0.2"] if host == "mixed.test" else ["127.0.0.2"]
    with pytest.raises(Refused):
        call(f"http://{host}:{inside.port}/")


def test_a_name_is_resolved_once_and_kept_for_the_host_header(names, server):
    names["turncoat.test"] = iter([["127.0.0.1"], ["127.0.0.2"]]).__next__
    assert call(f"http://turncoat.test:{server.port}/a?b=c").status == 200
    assert (server.calls[0].headers["host"], server.calls[0].path) == (f"turncoat.test:{server.port}", "/a?b=c")


def test_every_redirect_is_checked(names, server, inside):
    names["inside.test"] = ["127.0.0.2"]
    for target in (inside.url, f"http://inside.test:{inside.port}/", "ftp://service.test/"):
        server.routes = {"/": redirect("/next"), "/next": redirect(target)}
        with pytest.raises(Refused):
            call(server.url, follow_redirects=True)


def test_redirects_are_followed_only_when_asked_and_not_for_ever(server):
    server.routes["/"] = redirect("/")
    assert call(server.url).status == 302
    with pytest.raises(CallFailed, match="More than 5 redirects"):
        call(server.url, follow_redirects=True)


def test_secrets_do_not_follow_a_redirect_to_another_host(server):
    server.routes = {"/": redirect("/same", 307), "/same": redirect(f"http://other.test:{server.port}/away", 307)}
    url = f"http://ada:pw@service.test:{server.port}/"
    call(url, method="POST", body=b"secret", headers={"X-Key": "secret"}, follow_redirects=True)
    sent = [(one.headers.get("x-key"), one.headers.get("authorization"), one.body) for one in server.calls]
    assert sent == [("secret", "Basic YWRhOnB3", b"secret")] * 2 + [(None, None, b"")]


def test_the_next_address_is_tried_when_one_is_dead(names, settings, server):
    settings.RAAH_ALLOW_PRIVATE_TARGETS = ["127.0.0.0/8"]
    names["service.test"] = ["127.0.0.3", "127.0.0.1"]
    assert call(f"http://service.test:{server.port}/").status == 200


def test_one_deadline_bounds_a_hang_a_trickle_and_a_silent_resolver(names, server):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not server.closing.wait(0.02):
            handler.wfile.write(b"x")

    server.routes = {"/hang": server.hang, "/trickle": trickle}
    names["silent.test"] = lambda: server.closing.wait(60)
    for url in (f"{server.url}hang", f"{server.url}trickle", f"http://silent.test:{server.port}/"):
        began = time.monotonic()
        with pytest.raises(CallFailed, match=r"No answer from .* within 0\.2 s"):
            call(url, seconds=0.2)
        assert time.monotonic() - began < 15


def test_an_endless_or_packed_body_is_cut(server):
    def endless(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while not server.closing.is_set():
            handler.wfile.write(b"x" * 65536)

    server.routes["/endless"] = endless
    server.headers, server.body = {"Content-Encoding": "gzip"}, gzip.compress(b"y" * 20_000_000, 1)
    assert call(f"{server.url}endless", max_bytes=100_000).body == b"x" * 100_000
    assert call(server.url).body == b"y" * outbound.MAX_BYTES


def test_tls_is_verified_and_tells_its_expiry_and_phases(monkeypatch, tmp_path):
    authority, expires = trustme.CA(), (datetime.now(UTC) + timedelta(days=9)).replace(microsecond=0)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("service.test", not_after=expires).configure_cert(context)
    with Receiver(tls=context) as server:
        with pytest.raises(CallFailed, match=r"certificate of service\.test is not valid"):
            call(f"https://service.test:{server.port}/")
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        reply = call(f"https://service.test:{server.port}/")
        with pytest.raises(CallFailed, match="mismatch"):
            call(f"https://other.test:{server.port}/")
    assert reply.certificate.expires == expires
    assert list(reply.phases) == ["dns", "tcp", "tls", "ttfb", "download"]


def test_a_failure_names_its_cause_and_no_secret(server):
    server.routes["/SECRET"] = lambda handler: handler.wfile.write(b"SECRET is not HTTP\r\n\r\n")
    causes = {
        f"http://127.0.0.1:{free_port()}/SECRET": "Connection refused",
        "http://u:SECRET@unknown.test/": "could not be resolved",
        f"{server.url}SECRET": "did not answer in HTTP",
        f"https://127.0.0.1:{server.port}/SECRET": "TLS handshake|No answer",
        **dict.fromkeys(
            ["SECRET", "http://", "http://service.test:99999/", "http://[/", "http://a\0b/"], "must start with"
        ),
    }
    for url, cause in causes.items():
        with pytest.raises(CallFailed, match=cause) as caught:
            call(url, seconds=2 if url.startswith("https") else 20)
        assert "SECRET" not in str(caught.value)
