"""What a page called or loaded: the endpoint, its host and the host's vendor."""

import json
from functools import cache
from urllib.parse import urljoin

from django.conf import settings

from ingest.cache import Cache
from ingest.site import Site
from ingest.steps.urls import MAX_PATH, parse_url, path_pattern, plain_path, stored_path
from raah.hosts import in_domains, parent_domains

MAX_BASE = 3 * MAX_PATH


def find_endpoint(site: Site, url: str, page_url: str) -> tuple[str, str, str] | tuple[()]:
    """The endpoint, host and vendor of a URL, which may be relative to the page's. Empty if it has no host."""
    url = url.partition("?")[0]
    if not url.startswith(("https://", "http://")):
        try:
            url = urljoin(_base(page_url), url) if url else ""
        except ValueError:
            return ()
    return _endpoints[site, url]


def _base(page_url: str) -> str:
    """Cut between segments, well past what is stored: each of a request's events would go through all of it."""
    base = page_url[:MAX_BASE].partition("#")[0].partition("?")[0]
    return base if len(base) < MAX_BASE else base[: base.rfind("/") + 1]


def vendor_of(host: str) -> str:
    vendors = _vendors()
    names = (host, *(f"*.{domain}" for domain in parent_domains(host)))
    return next((vendors[name] for name in names if name in vendors), "")


def _endpoint(key: tuple[Site, str]) -> tuple[str, str, str] | tuple[()]:
    site, text = key
    url = parse_url(text)
    if url is None or (url.scheme not in ("https", "http", "wss", "ws") and not in_domains(url.host, site.domains)):
        return ()
    endpoint = url.host + stored_path(path_pattern(site, url.host, plain_path(url.path)))
    return endpoint, url.host, "" if in_domains(url.host, site.domains) else _vendors_by_host[url.host]


@cache
def _vendors() -> dict[str, str]:
    """Names by host, or by `*.domain` for a domain and all below it, from the third-party-web project."""
    vendors: dict[str, str] = json.loads((settings.RAAH_BUILT_DIR / "data" / "vendors.json").read_bytes())
    return vendors


_endpoints = Cache(_endpoint, megabytes=6)
_vendors_by_host = Cache(vendor_of, megabytes=0.5)
