"""Which page a report is about, and whether the project wants it."""

import re

from ingest.cache import Cache
from ingest.hit import Page
from ingest.refusals import InvalidBody
from ingest.site import Site
from ingest.steps.labels import clean
from ingest.steps.urls import MAX_PATH, parse_url, path_pattern, plain_path, stored_path
from raah.hosts import in_domains

# A query by another name, as sign-in flows put in a fragment. A bare `?` stays: in a route it means "optional".
_PARAMETERS = re.compile(r"(?:^|[?&])[\w%.-]{1,100}=.*", re.DOTALL)


def _locate(key: tuple[Site, str, str | None]) -> tuple[Page, str]:
    """The page of a URL and a route, and the reason to turn it away, if there is one."""
    site, text, given_route = key
    url = parse_url(text)
    if url is None:
        raise InvalidBody("The field url is not an absolute URL with a host, such as https://example.com/pricing.")
    path = plain_path(url.path)
    if (fragment := _PARAMETERS.sub("", url.fragment)).strip("/"):
        path += "#" + plain_path(fragment)
    page = stored_path(path)
    if given_route:
        route = stored_path(clean(_PARAMETERS.sub("", given_route), 2 * MAX_PATH))
    else:
        pattern = path_pattern(site, url.host, path)
        route = page if pattern == path else stored_path(pattern)
    return Page(url.host, page, route or page), _verdict(site, url.host, path)


def _verdict(site: Site, host: str, path: str) -> str:
    if site.excluded_hosts and in_domains(host, site.excluded_hosts):
        return "excluded_host"
    if not in_domains(host, site.domains):
        return "foreign_domain"
    # With the slash, /admin/* covers /admin too, which is how /admin/ is stored.
    if site.excluded_paths and (site.excluded_paths.match(path) or site.excluded_paths.match(path + "/")):
        return "excluded_path"
    return ""


locations = Cache(_locate, megabytes=8)
