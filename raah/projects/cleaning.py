"""Turns what people type into what a project stores. Pages, the API and commands all go through here."""

from collections.abc import Callable, Iterable
from functools import cache
from ipaddress import ip_network
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError

from raah.hosts import normalize_host

MAX_ENTRIES = 200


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


def clean_timezone(text: str) -> str:
    if zone := timezones().get(text.strip().lower().replace(" ", "_")):
        return zone
    raise ValidationError(f"“{text[:80]}” is not a time zone, such as Europe/Berlin.")


@cache
def timezones() -> dict[str, str]:
    return {zone.lower(): zone for zone in sorted(available_timezones() - {"localtime", "Factory"})}
