"""Creating a project, its general settings, and deleting it."""

from copy import copy

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dashboards.accounts.guards import user_of, user_view
from dashboards.accounts.posted import posted_data, saved
from dashboards.accounts.throttle import known_address
from dashboards.manage import project_forms as forms
from dashboards.manage.sections import render_section
from raah.jobs.cleanup import delete_project
from raah.projects.access import ProjectRequest, Role, project_view, teams_of
from raah.projects.models import Project
from raah.projects.services import create_project


@user_view
def create(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if not teams_of(user, Role.EDITOR).exists():
        if user.is_admin:
            messages.info(request, "Every site belongs to a team. Create one first.")
            return redirect("teams")
        raise PermissionDenied("Adding a site needs the editor role in a team.")
    form = forms.NewProjectForm(request.POST or None, user=user, initial={"team": request.GET.get("team")})
    if form.is_valid():
        return redirect("project_install", create_project(**form.cleaned_data).public_id)
    return render(request, "manage/create.html", {"form": form})


@project_view(Role.EDITOR)
def general(request: ProjectRequest, project: Project) -> HttpResponse:
    # A form changes its instance even when it is invalid, so each gets a copy.
    shown: dict[str, forms.ProjectForm] = {
        "general": forms.GeneralForm(posted_data(request, "general"), instance=copy(project)),
        "grouping": forms.GroupingForm(posted_data(request, "grouping"), instance=copy(project)),
    }
    user = user_of(request)
    if request.access.is_owner and teams_of(user, Role.OWNER).count() > 1:
        shown["move"] = forms.MoveForm(posted_data(request, "move"), instance=copy(project), user=user)
    for form in shown.values():
        if form.is_valid():
            form.save()
            return saved(request)
    return render_section(request, project, "general", **shown)


@project_view(Role.EDITOR)
def exclusions(request: ProjectRequest, project: Project) -> HttpResponse:
    form = forms.ExclusionsForm(request.POST or None, instance=copy(project))
    if form.is_valid():
        form.save()
        return saved(request)
    return render_section(request, project, "exclusions", form=form, address=known_address(request))


@project_view(Role.OWNER)
def delete(request: ProjectRequest, project: Project) -> HttpResponse:
    form = forms.DeleteForm(request.POST or None, name=project.name)
    if form.is_valid():
        delete_project(project)
        messages.success(request, f"Deleted {project.name} and all its data.")
        return redirect("sites")
    return render_section(request, project, "delete", form=form)
