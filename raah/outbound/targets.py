"""Which addresses Raah may call."""

from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

import httpx
from django.conf import settings

from raah.errors import RaahError
from raah.hosts import normalize_host

# Global IPv6 unicast, less the ranges that tunnel to an IPv4 address or that some Pythons wrongly call global.
PUBLIC_IPV6 = ip_network("2000::/3")
NOT_PUBLIC = [ip_network(text) for text in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")]


class CallFailed(RaahError):
    """Its message names at most the host: the rest of an address may be a secret."""

    code = "call_failed"


class Refused(CallFailed):
    code = "refused_address"


def parse(url: str, base: httpx.URL | None = None) -> httpx.URL:
    """Refuses what can be refused without asking a name server, so forms can say so at once."""
    try:
        target = base.join(url) if base else httpx.URL(url)
        # httpx alone would take a host such as a]b, and escape it.
        normalize_host(urlsplit(str(target) if base else url).hostname or "")
        usable = target.scheme in ("http", "https") and target.host and 0 < (target.port or 1) < 65536
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise Refused("The address must start with http:// or https:// and name a host")
    with suppress(ValueError):
        require_allowed(target.host, [target.host])
    return target


def is_allowed(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    if any(address in ip_network(named.strip(), strict=False) for named in settings.RAAH_ALLOW_PRIVATE_TARGETS):
        return True
    if address.is_multicast or any(address in network for network in NOT_PUBLIC):
        return False
    return address.is_global and (address.version == 4 or address in PUBLIC_IPV6)


def require_allowed(host: str, addresses: list[str]) -> None:
    if not all(is_allowed(address) for address in addresses):
        raise Refused(f"{host} is not a public address. To call it, name its network in RAAH_ALLOW_PRIVATE_TARGETS")
