"""What the pages for rules, channels, monitors and status pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.forms import BaseModelForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from raah.projects.access import Role, View, project_view
from raah.projects.models import Project


def _guarded(role: Role, view: View) -> View:
    @wraps(view)
    def in_local_time(request: HttpRequest, project: Project, **arguments: Any) -> HttpResponseBase:
        with timezone.override(project.timezone):
            return view(request, project, **arguments)

    return project_view(role)(in_local_time)


def viewing(view: View) -> View:
    return _guarded(Role.VIEWER, view)


def editing_page(view: View) -> View:
    return _guarded(Role.EDITOR, view)


def action(view: View) -> View:
    return _guarded(Role.EDITOR, require_POST(view))


def show(request: HttpRequest, project: Project, template: str, **context: Any) -> HttpResponse:
    return render(request, f"alerts/{template}.html", {"project": project, **context})


def go(name: str, project: Project, *keys: int) -> HttpResponse:
    return redirect(f"alerts:{name}", project.public_id, *keys)


def bound(request: HttpRequest) -> dict[str, Any]:
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


def form_page(
    request: HttpRequest, project: Project, form: BaseModelForm, template: str, then: Callable[[Any], HttpResponse]
) -> HttpResponse:
    is_new = form.instance.pk is None
    if form.is_valid():
        row = form.save()
        messages.success(request, f"“{row}” was {'added' if is_new else 'saved'}.")
        return then(row)
    return show(request, project, template, form=form, is_new=is_new)
