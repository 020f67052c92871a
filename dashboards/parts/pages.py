"""The frame of a report's view."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.utils.text import slugify

from dashboards.parts.filters import with_edit
from dashboards.parts.spreadsheet import csv_response
from dashboards.parts.state import State
from raah.errors import RaahError
from raah.projects.access import ProjectRequest, Role, View, project_view
from raah.projects.models import Project


def report_view(metric: str = "visitors", role: Role = Role.VIEWER, shareable: bool = False) -> Callable[[View], View]:
    """A `project_view` that is called as `view(state)`, and shows a RaahError as a notice."""

    def decorate(view: View) -> View:
        @project_view(role, shareable)
        @wraps(view)
        def report(request: ProjectRequest, project: Project, **arguments: Any) -> HttpResponseBase:
            state = State(request, project, metric)
            try:
                if "add.dimension" in request.GET:
                    filters = with_edit(state.chosen_filters, request.GET)
                    return HttpResponseRedirect(request.path + state.url_with_only(filters))
                return view(state, **arguments)
            except RaahError as error:
                context = {"project": project, "state": state, "error": error}
                return render(request, "report_failed.html", context, status=error.status)

        return report

    return decorate


def render_report(state: State, template: str, context: dict[str, Any]) -> HttpResponse:
    """The page, or the one part of it that htmx or a download asks for."""
    request = state.request
    if wanted := request.GET.get("csv"):
        if wanted not in state.parts:
            raise Http404
        name = slugify(f"{state.project.name} {wanted} {state.dates.first_day} {state.dates.last_day}")
        return csv_response(name, state.parts[wanted].csv_rows())
    if part := state.parts.get(request.GET.get("part", "")):
        response = render(request, "parts/notices.html", {"content": str(part), "state": state})
    elif part := state.parts.get(request.headers.get("HX-Target", "")):
        response = HttpResponse(str(part))
    else:
        response = render(request, template, {"project": state.project, "state": state, **context})
    patch_vary_headers(response, ["HX-Target"])
    return response
