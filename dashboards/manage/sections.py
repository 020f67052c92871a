"""The sub-pages of a project's settings and of a team, as their tabs list them."""

from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from dashboards.navigation import Link, page_url
from raah.projects.access import ProjectRequest
from raah.projects.models import Project, Team
from raah.projects.people import Place


class Section(NamedTuple):
    url_name: str
    label: str


PROJECT_SECTIONS = [
    Section("project_settings", "General"),
    Section("project_install", "Install"),
    Section("project_exclusions", "Exclusions"),
    Section("project_privacy", "Privacy"),
    Section("project_people", "People"),
    Section("project_sharing", "Sharing"),
    Section("project_keys", "API keys"),
    Section("project_imports", "Import"),
    Section("project_data", "Retention and erasing"),
]
TEAM_SECTIONS = [
    Section("team", "People"),
    Section("team_privacy", "Privacy"),
    Section("team_keys", "API keys"),
    Section("team_settings", "Settings"),
]


def tabs(request: ProjectRequest, place: Place) -> list[Link]:
    """The sections that exist and that this viewer may open."""
    if isinstance(place, Project):
        urls = [(page_url(name, place, request.access), label) for name, label in PROJECT_SECTIONS]
    else:
        sections = TEAM_SECTIONS if request.access.is_owner else TEAM_SECTIONS[:1]
        urls = [(reverse(name, args=[place.pk]), label) for name, label in sections]
    links = [Link(url, label) for url, label in urls if url]
    if above := [link for link in links if request.path.startswith(link.url)]:
        max(above, key=lambda link: len(link.url)).current = True
    return links


def render_section(request: ProjectRequest, place: Place, template: str, **context: object) -> HttpResponse:
    """Renders a page that a team and a project both have, in the frame of the one at hand."""
    kind = "team" if isinstance(place, Team) else "project"
    frame = "manage/team_base.html" if kind == "team" else "manage/settings_base.html"
    return render(request, f"manage/{template}.html", {kind: place, "frame": frame, **context})
