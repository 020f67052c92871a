import json
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from alerts.channels.views import edits_team
from alerts.models import Channel, Rule
from alerts.pages import action, bound, editing_page, form_page, go, show, viewing
from alerts.rules import presets
from alerts.rules.forms import RuleForm
from alerts.rules.replay import replay
from raah.errors import RaahError
from raah.projects.models import Project
from raah.stats.parse import parse_filters


@viewing
def rules(request: HttpRequest, project: Project) -> HttpResponse:
    found = sorted(project.rules.prefetch_related("channels"), key=lambda rule: not rule.failing_since)
    for_team = edits_team(request, project) and project.team.projects.count() > 1
    present = {rule.preset for rule in found}
    offered = [presets.draft(key, project) for key in presets.PRESETS if for_team or key not in present]
    context = {"rules": found, "presets": offered, "present": present, "for_team": for_team}
    return show(request, project, "rules/list", has_channels=Channel.of(project).exists(), **context)


@viewing
def rule(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(project.rules, pk=pk)
    if "week" in request.GET:
        return _replayed(request, project, found)
    return show(request, project, "rules/detail", rule=found, incidents=found.incidents.defer("evidence")[:50])


@editing_page
def edit(request: HttpRequest, project: Project, pk: int | None = None) -> HttpResponse:
    found = get_object_or_404(project.rules, pk=pk) if pk is not None else Rule(project=project, **_suggested(request))
    form = RuleForm(instance=found, **bound(request))
    return form_page(request, project, form, "rules/form", lambda saved: go("rule", project, saved.pk))


def _suggested(request: HttpRequest) -> dict[str, Any]:
    """A chart links here with its metric and filters."""
    if "metric" not in request.GET:
        return {"metric": "error_rate"}
    suggested: dict[str, Any] = {"metric": request.GET["metric"]}
    with suppress(RaahError, ValueError, RecursionError):
        filters = parse_filters([json.loads(text) for text in request.GET.getlist("filter")])
        suggested["filters"] = [one.as_json() for one in filters]
    return suggested


@action
def preview(request: HttpRequest, project: Project) -> HttpResponse:
    form = RuleForm(instance=Rule(project=project), data=request.POST)
    del form.fields["name"]
    if not form.is_valid():
        return show(request, project, "rules/replay", problem=next(iter(form.errors.values()))[0])
    return _replayed(request, project, form.instance)


def _replayed(request: HttpRequest, project: Project, found: Rule) -> HttpResponse:
    try:
        return show(request, project, "rules/replay", rule=found, replay=replay(found, timezone.now()))
    except RaahError as error:
        return show(request, project, "rules/replay", problem=str(error))


@action
def add_presets(request: HttpRequest, project: Project) -> HttpResponse:
    key, _, scope = request.POST.get("preset", "").partition(":")
    projects = project.team.projects.all() if scope == "team" and edits_team(request, project) else [project]
    count = presets.add(presets.PRESETS if key == "all" else [key], projects)
    messages.success(request, f"{count} {'alert was' if count == 1 else 'alerts were'} added.")
    return go("rules", project)
