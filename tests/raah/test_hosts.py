import pytest
from hypothesis import given
from hypothesis import strategies as st

from raah.hosts import display_host, in_domains, normalize_host


@pytest.mark.parametrize(
    ("text", "host"),
    [
        (" Example.COM. ", "example.com"),
        ("Bücher.example", "xn--bcher-kva.example"),
        ("XN--BCHER-KVA.example", "xn--bcher-kva.example"),
        ("faß.de", "xn--fa-hia.de"),
        ("例え。jp", "xn--r8jz45g.jp"),
        ("my_site.localhost", "my_site.localhost"),
        ("127.0.0.1", "127.0.0.1"),
        ("[2001:DB8:0::1]", "[2001:db8::1]"),
        ("::1", "[::1]"),
    ],
)
def test_a_host_has_one_spelling(text, host):
    assert normalize_host(text) == host


@pytest.mark.parametrize(
    "text",
    ["", ".", "a..b", "a b", "example.com:80", "https://example.com", "a.com/b", "*.a.com", "a" * 64, "a." * 200],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="is not a host name"):
        normalize_host(text)


@given(st.text(max_size=12) | st.text("aBü.-ß:[]1", max_size=12))
def test_normalizing_twice_changes_nothing(text):
    try:
        host = normalize_host(text)
    except ValueError:
        return
    assert host.isascii()
    assert normalize_host(host) == host


def test_a_domain_holds_its_subdomains_only():
    hosts = ["example.com", "a.b.example.com", "notexample.com", "example.com.evil.test", "com"]
    assert [in_domains(host, {"example.com"}) for host in hosts] == [True, True, False, False, False]


def test_a_host_is_shown_as_people_write_it():
    assert [display_host(host) for host in ("xn--bcher-kva.example", "a_b.test")] == ["bücher.example", "a_b.test"]
