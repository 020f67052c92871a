"""The buttons that a rule's page and a monitor's page both have."""

from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from alerts import editing
from alerts.models import Monitor, Rule, Watch
from alerts.pages import action, go
from raah.projects.models import Project

MUTES = {"mute-hour": timedelta(hours=1), "mute-day": timedelta(days=1), "mute-week": timedelta(weeks=1)}


@action
def control(request: HttpRequest, project: Project, pk: int, model: type[Rule] | type[Monitor]) -> HttpResponse:
    watch: Watch = get_object_or_404(model.objects.all(), project=project, pk=pk)  # type: ignore[assignment]
    page, asked = model.__name__.lower(), request.POST.get("do", "")
    if asked == "delete":
        editing.delete(watch)
        messages.success(request, f"“{watch}” was deleted.")
        return go(f"{page}s", project)
    if asked in ("pause", "resume"):
        watch.paused = asked == "pause"
    elif asked in (*MUTES, "unmute"):
        watch.muted_until = timezone.now() + MUTES[asked] if asked in MUTES else None
    else:
        return HttpResponseBadRequest("Unknown action.")
    editing.save(watch)
    return go(page, project, pk)
