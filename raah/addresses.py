"""Network addresses, and which one a request came from.

An address is an integer in IPv6's space, with IPv4 at ::ffff:0:0/96. That is many times cheaper than `ipaddress`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import cache
from hmac import compare_digest
from ipaddress import ip_address, ip_network
from socket import AF_INET, AF_INET6, inet_ntop, inet_pton
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.signals import setting_changed
from django.dispatch import receiver

IPV4_FIRST = 0xFFFF << 32
IPV4_LAST = IPV4_FIRST | 0xFFFFFFFF
LOOPBACK = IPV4_FIRST | 0x7F000001
MAX_HOPS = 32
_DECORATED = re.compile(r"\[([^\]%]+)[^\]]{0,32}\](?::\d+)?|([\d.]+):\d+|([^%]+)%.*")


def parse_address(text: str) -> int | None:
    """Reads an address, with or without brackets, a port or a zone."""
    try:
        if ":" in text:
            return int.from_bytes(inet_pton(AF_INET6, text))
        return int.from_bytes(inet_pton(AF_INET, text)) | IPV4_FIRST
    except (OSError, ValueError):
        bare = text.strip()
        if len(bare) < 100 and (match := _DECORATED.fullmatch(bare)):
            bare = match[1] or match[2] or match[3]
        return None if bare == text else parse_address(bare)


def format_address(address: int) -> str:
    if IPV4_FIRST <= address <= IPV4_LAST:
        return inet_ntop(AF_INET, (address - IPV4_FIRST).to_bytes(4))
    return inet_ntop(AF_INET6, address.to_bytes(16))


def is_public(address: int) -> bool:
    return ip_address(format_address(address)).is_global


class Networks:
    """A set of networks, such as `10.0.0.0/8` and `::1`. Raises ValueError for one that cannot be read."""

    def __init__(self, texts: Iterable[str]) -> None:
        # An address is inside if an odd number of these edges lie at or below it.
        self._edges: list[int] = []
        networks = [ip_network(text.strip(), strict=False) for text in texts]
        spans = [(int(net[0]) | IPV4_FIRST * (net.version == 4), net.num_addresses) for net in networks]
        for first, size in sorted(spans):
            if self._edges and first <= self._edges[-1]:
                self._edges[-1] = max(self._edges[-1], first + size)
            else:
                self._edges += (first, first + size)

    def __contains__(self, address: int) -> bool:
        return bisect_right(self._edges, address) & 1 == 1


class Proxies:
    """The proxies whose word on a client's address is believed."""

    def __init__(self, networks: list[str], header: str = "", secret: str = "") -> None:
        try:
            self.trusted = Networks(text for text in networks if text.strip().lower() not in ("none", ""))
        except ValueError as error:
            raise ImproperlyConfigured(f"RAAH_TRUSTED_PROXIES must list networks, or be none: {error}") from None
        self._header = _environ_key(header) if header else ""
        self._secret = secret.encode()
        self._last_peer = ("", LOOPBACK, LOOPBACK in self.trusted)

    def client_address(self, environ: Mapping[str, Any]) -> int:
        text = environ.get("REMOTE_ADDR", "")
        last_text, peer, trusted = self._last_peer
        if text != last_text:
            peer = parse_address(text) or LOOPBACK  # a Unix socket has no address
            trusted = peer in self.trusted
            self._last_peer = (text, peer, trusted)
        if self._secret and compare_digest(environ.get("HTTP_X_RAAH_PROXY_SECRET", "").encode(), self._secret):
            named = environ.get("HTTP_X_RAAH_CLIENT_IP", "")
            if (address := self._follow(environ.get(_environ_key(named), named))) is not None:
                return address
        elif not trusted:
            return peer
        if self._header and (address := self._follow(environ.get(self._header, ""))) is not None:
            return address
        return self._follow(environ.get("HTTP_X_FORWARDED_FOR", "")) or peer

    def _follow(self, hops: str) -> int | None:
        """The rightmost untrusted hop or, if all are trusted, the leftmost."""
        if "," not in hops:
            return parse_address(hops) if hops else None
        nearest = None
        for hop in reversed(hops.rsplit(",", MAX_HOPS)):
            address = parse_address(hop.strip())
            if address is None:
                break  # no trusted proxy vouches for what stands further left
            nearest = address
            if address not in self.trusted:
                break
        return nearest


@cache
def proxies() -> Proxies:
    return Proxies(settings.RAAH_TRUSTED_PROXIES, settings.RAAH_CLIENT_IP_HEADER, settings.RAAH_PROXY_SECRET)


@receiver(setting_changed)
def _forget_proxies(**_: object) -> None:
    proxies.cache_clear()


def _environ_key(header: str) -> str:
    return "HTTP_" + header.strip().upper().replace("-", "_")
