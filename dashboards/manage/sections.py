"""The sub-pages of a project's settings and of a team, as their tabs list them."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from dashboards.navigation import Entry, Link, mark_current, page_links
from raah.projects.access import ProjectRequest
from raah.projects.models import Project, Team
from raah.projects.people import Place

PROJECT_SECTIONS = [
    Entry("project_settings", "General"),
    Entry("project_install", "Install"),
    Entry("project_exclusions", "Exclusions"),
    Entry("project_privacy", "Privacy"),
    Entry("project_people", "People"),
    Entry("project_sharing", "Sharing"),
    Entry("project_keys", "API keys"),
    Entry("project_imports", "Import"),
    Entry("project_data", "Export and erasing"),
]
TEAM_SECTIONS = [
    Entry("team", "People"),
    Entry("team_privacy", "Privacy"),
    Entry("team_keys", "API keys"),
    Entry("team_settings", "Settings"),
]


def tabs(request: ProjectRequest, place: Place) -> list[Link]:
    """The sections that this viewer may open."""
    if isinstance(place, Project):
        links = page_links(request, place, PROJECT_SECTIONS)
    else:
        sections = TEAM_SECTIONS if request.access.is_owner else TEAM_SECTIONS[:1]
        links = [Link(reverse(section.url_name, args=[place.pk]), section.label) for section in sections]
    mark_current(request, links)
    return links


def render_section(request: ProjectRequest, place: Place, template: str, **context: object) -> HttpResponse:
    """Renders a page that a team and a project both have, in the frame of the one at hand."""
    kind = "team" if isinstance(place, Team) else "project"
    frame = "manage/team_base.html" if kind == "team" else "manage/settings_base.html"
    return render(request, f"manage/{template}.html", {kind: place, "frame": frame, **context})
