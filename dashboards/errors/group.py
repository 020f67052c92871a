"""One error group: its trend, where it is concentrated, its stack and its fate."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBadRequest, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards.errors.concentration import Concentrations
from dashboards.errors.listing import COUNTS, panels
from dashboards.errors.names import badge
from dashboards.experience.held_back import held_back
from dashboards.experience.links import examples_url
from dashboards.experience.visit_table import VisitTable
from dashboards.parts import Part, State, Tiles, TimeChart, render_report, report_view
from dashboards.parts.filters import is_
from raah.faults import groups
from raah.faults.models import ErrorGroup, Status
from raah.faults.traces import trace
from raah.projects.access import ProjectRequest, Role, project_view
from raah.projects.models import Project
from raah.stats.error_groups import occurrences
from raah.stats.visits import Having, public_id

MAX_OCCURRENCES = 100
# A form's value → the status, whether old releases are excused, and what the page then says
DECISIONS = {
    "resolve": (Status.RESOLVED, False, "Resolved. It reopens if it happens again."),
    "resolve_next": (Status.RESOLVED, True, "Resolved. It reopens if it happens in a release that is yet to come."),
    "ignore": (Status.IGNORED, False, "Ignored. It is still counted, but is no news to any alert."),
    "reopen": (Status.OPEN, False, "Reopened."),
}


class Trace(Part):
    """One occurrence's stack, through its release's source maps."""

    template = "errors/trace.html"

    def context(self) -> dict[str, Any]:
        state = self.state
        place = int(state.choice("occurrence", [str(number) for number in range(1, MAX_OCCURRENCES + 1)]))
        found = occurrences(state.project, state.period, state.filters, min(place + 1, MAX_OCCURRENCES))
        if not found:
            return {}
        place = min(place, len(found))
        one = found[place - 1]
        frames = trace(state.project, one.release, one.stack)
        own = [frame for frame in frames if frame.context and not frame.is_library]
        return {
            "occurrence": one,
            "when": state.dates.moment(one.time, seconds=True),
            "frames": [(frame, any(frame is first for first in own[:2])) for frame in frames],
            "lacks_map": next((not frame.has_map for frame in frames if frame.line), False),
            "misfits": any(frame.has_map and not frame.is_mapped for frame in frames),
            "visit": one.visit and state.link("visit", visit_id=public_id(one.visit)),
            "newer": place > 1 and state.url({"occurrence": str(place - 1)}),
            "older": len(found) > place and state.url({"occurrence": str(place + 1)}),
            "source_maps": state.link("source_maps"),
        }


@report_view("errors", shareable=True)
def error_group(page: State, key: str) -> HttpResponse:
    group, state = _group(page.project, key), page.narrowed(is_("error_group", key))
    tiles = Tiles(state, "tiles", COUNTS, chooses="metric")
    examples = examples_url(state, "errors")
    last_day = page.dates.local(group.last_seen).date().isoformat()
    context = {
        "group": group,
        "badge": badge(page, group),
        "first_seen": page.dates.moment(group.first_seen),
        "last_seen": page.dates.moment(group.last_seen),
        "last_day": group.last_seen < page.dates.start and page.url({"period": None, "from": last_day, "to": last_day}),
        "back": page.link("errors"),
        "tiles": tiles,
        "chart": TimeChart(state, "chart", [tiles.chosen], short=True),
        "concentrations": Concentrations(state),
        "trace": None if page.request.access.is_shared else Trace(state, "trace"),
        "visits": VisitTable(state, Having("errors"), brief=True) if examples else None,
        "examples": examples,
        "panels": panels(state),
        "held_back": held_back(page, ["error"]),
    }
    return render_report(page, "errors/group.html", context)


@project_view(Role.EDITOR)
@require_POST
def decide(request: ProjectRequest, project: Project, key: str) -> HttpResponse:
    if not (decision := DECISIONS.get(request.POST.get("decision", ""))):
        return HttpResponseBadRequest("There is no such decision.")
    status, in_next_release, said = decision
    groups.decide(_group(project, key), status, in_next_release)
    messages.success(request, said)
    return HttpResponseRedirect(reverse("error_group", args=[project.public_id, key], query=request.GET))


def _group(project: Project, key: str) -> ErrorGroup:
    groups.refresh(project)
    if not (group := groups.find(project, [key]).get(key)):
        raise Http404
    return group
