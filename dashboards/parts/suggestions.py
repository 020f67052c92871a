from django.http import HttpResponse
from django.shortcuts import render

from dashboards.parts.breakdowns import searched
from dashboards.parts.filters import edited_dimension, encode_filter
from dashboards.parts.state import State
from raah.errors import RaahError
from raah.projects.access import ProjectRequest, Role, project_view
from raah.projects.models import Project
from raah.stats import catalog
from raah.stats.values import value_name

# One metric of each family
COUNTS = ["pageviews", "lcp_samples", "requests", "blocking_time", "errors"]


@project_view(Role.VIEWER, shareable=True)
def filter_values(request: ProjectRequest, project: Project) -> HttpResponse:
    """The commonest values that hold what was typed into the filter editor."""
    dimension = edited_dimension(request.GET)
    try:
        metric = next(metric for metric in COUNTS if catalog.supports(metric, dimension))
        state = State(request, project, metric)
        state.filters = [one for one in state.filters if encode_filter(one) != request.GET.get("add.replaces")]
        state = searched(state, dimension, request.GET.get("add.value", ""))
        values = [value_name(dimension, row[dimension]) for row in state.rows([metric], [dimension], limit=20)]
    except RaahError:
        values = []
    return render(request, "parts/filter_values.html", {"values": values})
