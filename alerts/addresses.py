"""Addresses as they may be shown again."""

from urllib.parse import urlsplit, urlunsplit


def without_secrets(url: str) -> str:
    """Leaves out the password and the query."""
    parts = urlsplit(url)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))


def without_password(url: str) -> str:
    parts = urlsplit(url)
    return url if parts.password is None else url.replace(f":{parts.password}@", ":…@", 1)


def host_only(url: str) -> str:
    """For a channel, whose path is often its secret."""
    parts = urlsplit(without_secrets(url))
    if url.rstrip("/") == (origin := f"{parts.scheme}://{parts.netloc}") or not url:
        return url
    return f"{origin}/…"


def same_origin(one: str, other: str) -> bool:
    try:
        return urlsplit(without_secrets(one))[:2] == urlsplit(without_secrets(other))[:2]
    except ValueError:
        return False
