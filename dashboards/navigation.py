"""A project's pages, as the sidebar lists them, and the dates and filters that follow a user between them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode, urlsplit

from django.http import HttpRequest, HttpResponse
from django.urls import resolve, reverse

from raah.projects.access import Access, ProjectRequest, Role
from raah.projects.models import Project

# The part of a URL's query that follows a user from page to page.
CARRIED = ("period", "from", "to", "compare", "filter")
SINGLE_VISITS = ("visits", "visit", "journey_visits")


class Entry(NamedTuple):
    url_name: str
    label: str
    icon: str = ""


PAGES = {
    "": [Entry("overview", "Overview", "chart"), Entry("realtime", "Real time", "pulse")],
    "Behaviour": [
        Entry("reports", "Reports", "table"),
        Entry("campaigns", "Campaigns", "megaphone"),
        Entry("goals", "Goals", "target"),
        Entry("funnels", "Funnels", "funnel"),
        Entry("journeys", "Journeys", "paths"),
        Entry("visits", "Visits", "user"),
    ],
    "Experience": [
        Entry("vitals", "Web Vitals", "gauge"),
        Entry("network", "Network", "network"),
        Entry("third_parties", "Third parties", "box"),
        Entry("errors", "Errors", "bug"),
        Entry("releases", "Releases", "tag"),
        Entry("impact", "Impact", "trend"),
    ],
    "Monitoring": [
        Entry("alerts:rules", "Alerts", "bell"),
        Entry("alerts:monitors", "Uptime", "uptime"),
        Entry("alerts:status_pages", "Status pages", "globe"),
        Entry("alerts:incidents", "Incidents", "warning"),
    ],
    "Site": [Entry("project_settings", "Settings", "settings")],
}

_guards: dict[str, tuple[Role, bool]] = {}


@dataclass
class Link:
    url: str
    label: str
    icon: str = ""
    current: bool = False


def carried(request: HttpRequest) -> dict[str, list[str]]:
    return {key: request.GET.getlist(key) for key in CARRIED if key in request.GET}


def page_url(url_name: str, project: Project, access: Access, **arguments: Any) -> str | None:
    """A page's address, if this viewer may open it."""
    if url_name in SINGLE_VISITS and not project.privacy.visit_timelines:
        return None
    url = reverse(url_name, kwargs={"project_id": project.public_id, **arguments})
    if url_name not in _guards:
        guard = vars(resolve(unquote(url)).func)
        _guards[url_name] = guard["role"], guard["shareable"]
    role, shareable = _guards[url_name]
    return url if access.role >= role and (shareable or not access.is_shared) else None


def page_links(request: ProjectRequest, project: Project, entries: Iterable[Entry]) -> list[Link]:
    """To those of some pages that the viewer may open, with the dates and filters."""
    query = urlencode(carried(request), doseq=True)
    urls = ((page_url(entry.url_name, project, request.access), entry) for entry in entries)
    return [Link(f"{url}?{query}" if query else url, entry.label, entry.icon) for url, entry in urls if url]


def mark_current(request: HttpRequest, links: Iterable[Link]) -> None:
    """Marks the link to this page, or else to the nearest one above it."""
    paths = [(link.url.partition("?")[0], link) for link in links]
    if above := [(path, link) for path, link in paths if request.path.startswith(path)]:
        max(above, key=lambda pair: len(pair[0]))[1].current = True


def sidebar(request: ProjectRequest, project: Project) -> list[tuple[str, list[Link]]]:
    groups = {heading: page_links(request, project, entries) for heading, entries in PAGES.items()}
    overview, *others = chain.from_iterable(groups.values())
    # Every page lies below the overview, which therefore only matches exactly.
    overview.current = overview.url.partition("?")[0] == request.path
    mark_current(request, others)
    return [(heading, group) for heading, group in groups.items() if group]


def carry_through_redirects(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """Middleware: a form that leads on to another page of its project hands on the dates and filters."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.method == "POST" and (query := carried(request)) and (match := request.resolver_match):
            target = urlsplit(response.get("Location", ""))
            if target.path.startswith(f"/p/{match.kwargs.get('project_id')}/") and not target.query:
                response["Location"] = target._replace(query=urlencode(query, doseq=True)).geturl()
        return response

    return middleware
