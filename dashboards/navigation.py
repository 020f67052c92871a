"""A project's pages, as the sidebar lists them."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote

from django.http import QueryDict
from django.urls import NoReverseMatch, resolve, reverse

from raah.projects.access import Access, ProjectRequest, Role
from raah.projects.models import Project

# The part of a URL's query that follows a user from page to page.
CARRIED = ("period", "from", "to", "compare", "filter")
SINGLE_VISITS = ("visits", "visit", "journey_visits")


class Entry(NamedTuple):
    url_name: str
    label: str
    icon: str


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


def page_url(url_name: str, project: Project, access: Access, **arguments: Any) -> str | None:
    """A page's address, if there is such a page and this viewer may open it."""
    if url_name in SINGLE_VISITS and not project.privacy.visit_timelines:
        return None
    try:
        url = reverse(url_name, kwargs={"project_id": project.public_id, **arguments})
    except NoReverseMatch:
        return None
    if url_name not in _guards:
        view = resolve(unquote(url)).func
        _guards[url_name] = getattr(view, "role", Role.VIEWER), getattr(view, "shareable", False)
    role, shareable = _guards[url_name]
    return url if access.role >= role and (shareable or not access.is_shared) else None


def sidebar(request: ProjectRequest, project: Project) -> list[tuple[str, list[Link]]]:
    groups = {
        heading: [
            Link(url, entry.label, entry.icon)
            for entry in entries
            if (url := page_url(entry.url_name, project, request.access))
        ]
        for heading, entries in PAGES.items()
    }
    links = [link for group in groups.values() for link in group]
    # Every page lies below the overview, which therefore only matches exactly.
    home = page_url("overview", project, request.access)
    above = [link for link in links if request.path.startswith(link.url) and (link.url != home or request.path == home)]
    if above:
        max(above, key=lambda link: len(link.url)).current = True

    carried = QueryDict(mutable=True)
    for key in CARRIED:
        carried.setlist(key, request.GET.getlist(key))
    if query := carried.urlencode():
        for link in links:
            link.url += f"?{query}"
    return [(heading, group) for heading, group in groups.items() if group]
