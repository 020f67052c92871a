"""Turns what people type into what a project stores. Pages, the API and commands all go through here."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from ipaddress import ip_network
from urllib.parse import unquote, urlsplit
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError

from raah.hosts import normalize_host

MAX_ENTRIES = 200
MAX_PATH = 500


def clean_list(entries: Iterable[str], clean: Callable[[str], str]) -> list[str]:
    """Cleans each entry, and leaves out the empty and the repeated."""
    given = [entry.strip() for entry in entries if entry.strip()]
    if len(given) > MAX_ENTRIES:
        raise ValidationError(f"Give at most {MAX_ENTRIES} entries.")
    return list(dict.fromkeys(map(clean, given)))


def clean_host(text: str) -> str:
    """Takes a host or a whole address. A host covers its subdomains, so a leading `*.` adds nothing."""
    try:
        address = urlsplit(text if "://" in text else f"//{text}")
        return normalize_host("" if address.username else (address.hostname or "").removeprefix("*."))
    except ValueError:
        raise ValidationError(f"“{text[:80]}” is not a host name, such as example.com.") from None


def clean_domains(entries: Iterable[str]) -> list[str]:
    domains = clean_list(entries, clean_host)
    if not domains:
        raise ValidationError("Give at least one domain, such as example.com.")
    return domains


def clean_network(text: str) -> str:
    try:
        return str(ip_network(text, strict=False))
    except ValueError:
        raise ValidationError(f"“{text[:80]}” is not an IP address or a network, such as 203.0.113.0/24.") from None


def clean_path(text: str) -> str:
    """Takes a path or a whole address, and spells it as a page is stored: decoded, and with no final slash."""
    path = re.sub(r"(?i)^https?://[^/]*", "", text).partition("?")[0]
    with suppress(UnicodeDecodeError):
        path = unquote(path, errors="strict")
    if len(path) > MAX_PATH or not path.isprintable():
        raise ValidationError(f"A path has at most {MAX_PATH} characters, all of them printable.")
    return path if path.startswith("*") else f"/{path.strip('/')}"


def clean_pattern(text: str) -> str:
    """A path, which may follow the one host that it is for."""
    host, _, path = re.sub(r"(?i)^https?://", "", text).partition("/")
    return clean_host(host) + clean_path(f"/{path}") if "." in host else clean_path(f"/{text.lstrip('/')}")


# A project's lists, and what cleans each.
LISTS: dict[str, Callable[[Iterable[str]], list[str]]] = {
    "domains": clean_domains,
    "first_party_hosts": partial(clean_list, clean=clean_host),
    "path_patterns": partial(clean_list, clean=clean_pattern),
    "excluded_networks": partial(clean_list, clean=clean_network),
    "excluded_hosts": partial(clean_list, clean=clean_host),
    "excluded_paths": partial(clean_list, clean=clean_path),
}


def clean_timezone(text: str) -> str:
    if zone := timezones().get(text.strip().lower().replace(" ", "_")):
        return zone
    raise ValidationError(f"“{text[:80]}” is not a time zone, such as Europe/Berlin.")


@cache
def timezones() -> dict[str, str]:
    return {zone.lower(): zone for zone in sorted(available_timezones() - {"localtime", "Factory"})}
