"""URLs, taken apart as browsers do it, at a fraction of urllib's cost."""

import re
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from ingest.cache import Cache
from ingest.site import Site
from ingest.steps.emails import scrub_emails
from ingest.steps.tokens import UUID, redact_tokens
from raah.hosts import normalize_host

MAX_PATH = 1000

_URL = re.compile(
    r"\s*([A-Za-z][A-Za-z0-9+.-]{0,31})://(?:[^/\\?#]*@)?(\[[^\]/]*\]|[^/\\?#:@]*)(?::[0-9]*)?"
    r"([/\\][^?#]*|(?=[?#]|\Z))[^#]*#?([^?]*)"
)
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_ID = re.compile(rf"(?<=/)(?:[0-9]+|{UUID}|[0-9a-fA-F]{{16,}})(?![^/#])")


class Url(NamedTuple):
    scheme: str
    host: str
    path: str
    fragment: str


def split_query(url: str, hash_routing: bool | None) -> tuple[str, str]:
    """A page's URL without what is no part of the page, and its query."""
    if "#" not in url:
        url, _, query = url.partition("?")
        return url, query
    url, _, fragment = url.partition("#")
    url, _, query = url.partition("?")
    if not hash_routing:
        return url, query
    fragment, _, inner_query = fragment.partition("?")
    return f"{url}#{fragment}", f"{query}&{inner_query}" if inner_query else query


def parse_url(text: str) -> Url | None:
    """None, unless the URL is absolute and has a usable host."""
    match = _URL.match(text.rstrip())
    if not match or not (host := _hosts[match[2]]):
        return None
    return Url(match[1].lower(), host, match[3], match[4])


def decode(text: str) -> str:
    """Percent-decodes once. Text that cannot be decoded stays as it came."""
    if "%" not in text or _BAD_ESCAPE.search(text):
        return text
    try:
        return unquote_to_bytes(text).decode().replace("\0", "")
    except UnicodeDecodeError:
        return text


def plain_path(path: str) -> str:
    """Decoded, with no trailing slash and no e-mail address."""
    return scrub_emails(decode(path)).rstrip("/") or "/"


def stored_path(path: str) -> str:
    """A plain path or a pattern, as it may be stored."""
    return redact_tokens(path)[:MAX_PATH]


def path_pattern(site: Site, host: str, path: str) -> str:
    """A plain path with its variable segments named: by the first of the project's patterns to fit, then as `:id`."""
    if site.path_patterns:
        segments = path.split("/")
        for pattern in site.path_patterns:
            if pattern[0] in ("", host) and _starts_with(segments, pattern):
                path = "/".join(("", *pattern[1:], *segments[len(pattern) :])) or "/"
                break
    return _ID.sub(":id", path)


def _starts_with(segments: list[str], pattern: tuple[str, ...]) -> bool:
    return len(segments) >= len(pattern) and all(
        part == segment or (segment and (part.startswith(":") or part == "*"))
        for part, segment in zip(pattern[1:], segments[1:], strict=False)
    )


def _host(text: str) -> str:
    try:
        return normalize_host(decode(text))
    except ValueError:
        return ""


_hosts = Cache(_host, megabytes=0.5)
