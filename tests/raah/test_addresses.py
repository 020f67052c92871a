from ipaddress import ip_network

import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given
from hypothesis import strategies as st

from raah.addresses import Networks, Proxies, format_address, parse_address, proxies


def client(peer, through=None, **headers):
    environ = {"REMOTE_ADDR": peer} | {f"HTTP_{name.upper()}": value for name, value in headers.items()}
    return format_address((through or proxies()).client_address(environ))


@pytest.mark.parametrize(
    ("peer", "forwarded", "address"),
    [
        ("198.51.100.9", "203.0.113.7", "198.51.100.9"),
        ("127.0.0.1", "192.0.2.1, 203.0.113.7", "203.0.113.7"),
        ("::1", "192.0.2.1,203.0.113.7, 10.0.0.7, fd00::1", "203.0.113.7"),
        ("::ffff:10.0.0.1", "203.0.113.7:5123", "203.0.113.7"),
        ("10.0.0.1", "::ffff:203.0.113.7", "203.0.113.7"),
        ("10.0.0.1", "[2001:db8::7]:443", "2001:db8::7"),
        ("10.0.0.1", " 2001:DB8::7 ", "2001:db8::7"),
        ("10.0.0.1", "fe80::1%eth0", "fe80::1"),
        ("10.0.0.1", "192.168.0.5, 10.0.0.7", "192.168.0.5"),
        ("10.0.0.1", "192.0.2.1, unknown, 10.0.0.7", "10.0.0.7"),
        ("10.0.0.1", "unknown", "10.0.0.1"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("", "203.0.113.7", "203.0.113.7"),
    ],
)
def test_the_client_is_the_rightmost_untrusted_hop(peer, forwarded, address):
    assert client(peer, x_forwarded_for=forwarded) == address


def test_none_trusts_no_one(settings):
    settings.RAAH_TRUSTED_PROXIES = ["none"]
    assert client("127.0.0.1", x_forwarded_for="203.0.113.7") == "127.0.0.1"


def test_a_bad_setting_is_named():
    with pytest.raises(ImproperlyConfigured, match=r"RAAH_TRUSTED_PROXIES.*caddy"):
        Proxies(["caddy"])


def test_a_cdns_header_is_believed_from_a_trusted_proxy_only():
    cdn = Proxies(["10.0.0.0/8"], header="CF-Connecting-IP")
    assert client("10.0.0.1", cdn, cf_connecting_ip="203.0.113.7", x_forwarded_for="192.0.2.1") == "203.0.113.7"
    assert client("10.0.0.1", cdn, x_forwarded_for="192.0.2.1") == "192.0.2.1"
    assert client("198.51.100.9", cdn, cf_connecting_ip="203.0.113.7") == "198.51.100.9"


@pytest.mark.parametrize("peer", ["198.51.100.9", "127.0.0.1"], ids=["directly", "behind a local proxy"])
@pytest.mark.parametrize(
    "naming",
    [
        {"x_raah_client_ip": "203.0.113.7"},
        {"x_raah_client_ip": "X-Vercel-Forwarded-For", "x_vercel_forwarded_for": "203.0.113.7"},
    ],
)
def test_a_proxy_with_the_secret_names_the_client(peer, naming):
    guarded = Proxies(["127.0.0.0/8"], secret="open sesame")
    headers = naming | {"x_forwarded_for": "198.51.100.9"}
    assert client(peer, guarded, x_raah_proxy_secret="open sesame", **headers) == "203.0.113.7"
    assert client(peer, guarded, x_raah_proxy_secret="sésame", **headers) == "198.51.100.9"
    assert client(peer, guarded, **headers) == "198.51.100.9"
    assert client(peer, x_raah_proxy_secret="", **headers) == "198.51.100.9"


def test_the_secret_alone_makes_a_proxy_trusted():
    guarded = Proxies([], secret="s")
    assert client("198.51.100.9", guarded, x_raah_proxy_secret="s", x_forwarded_for="203.0.113.7") == "203.0.113.7"


@given(st.text() | st.text("0123456789abcdef:.[]%, "))
def test_any_header_gives_an_address(forwarded):
    assert parse_address(client("10.0.0.1", x_forwarded_for=forwarded)) is not None


near = st.ip_addresses(network="192.0.2.0/27") | st.ip_addresses(network="2001:db8::/123")


@given(st.lists(st.tuples(near, st.integers(0, 4)), max_size=6), near)
def test_networks_agree_with_the_standard_library(spans, address):
    networks = [ip_network((first, first.max_prefixlen - bits), strict=False) for first, bits in spans]
    assert (parse_address(str(address)) in Networks(map(str, networks))) == any(address in net for net in networks)
