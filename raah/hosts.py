"""Host names, in the one spelling that Raah stores and compares: lower case ASCII, with no port or final dot."""

import re
from collections.abc import Container, Iterator
from ipaddress import IPv6Address

import idna

MAX_LENGTH = 253
MAX_DIFFERENT = 48
# Wider than DNS allows, since browsers load hosts such as my_site.example and r3---sn.example.
_ASCII_HOST = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")


def normalize_host(text: str) -> str:
    """Returns `Bücher.Example.` as `xn--bcher-kva.example`, and an IPv6 address in brackets, as a URL has it.

    Raises ValueError for anything but a bare host: a scheme, a port or a path is the caller's to remove.
    """
    host = text.strip()
    try:
        if len(host) > MAX_LENGTH + 1:
            raise ValueError("too long")
        if ":" in host:
            address = IPv6Address(host[1:-1] if host.startswith("[") and host.endswith("]") else host)
            return f"[{IPv6Address(address.packed)}]"
        host = host.lower() if host.isascii() else _to_ascii(host)
        host = host.removesuffix(".")
        if len(host) > MAX_LENGTH or not _ASCII_HOST.fullmatch(host):
            raise ValueError("not a name")
    except ValueError:
        raise ValueError(f"{text[:100]!r} is not a host name such as example.com") from None
    return host


def display_host(host: str) -> str:
    """A stored host as people write it: `bücher.example`."""
    try:
        return idna.decode(host)
    except ValueError:
        return host


def parent_domains(host: str) -> Iterator[str]:
    """The host, then each domain above it: `a.example.com`, `example.com`, `com`."""
    while host:
        yield host
        host = host.partition(".")[2]


def in_domains(host: str, domains: Container[str]) -> bool:
    """Whether a host is one of the domains or lies below one. All are normalized."""
    return host in domains or any(domain in domains for domain in parent_domains(host))


def _to_ascii(host: str) -> str:
    # Browsers map by UTS 46 and then accept more than IDNA 2008 does, such as emoji.
    labels = idna.uts46_remap(host, std3_rules=False).split(".")
    # Punycode's time grows with a label's length times its number of different characters.
    if max(map(len, labels)) > 63 or sum(len(set(label)) for label in labels if not label.isascii()) > MAX_DIFFERENT:
        raise ValueError("too long")
    return ".".join(label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in labels)
