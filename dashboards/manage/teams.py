from copy import copy

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dashboards.accounts.guards import team_view, user_of, user_view
from dashboards.accounts.posted import posted_data, saved
from dashboards.manage.sections import render_section
from raah.projects.access import ProjectRequest, Role, teams_of
from raah.projects.models import Team
from raah.projects.people import create_team


class TeamForm(forms.ModelForm):
    class Meta:
        model = Team
        fields = ["name"]


@user_view
def teams(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    # A client who was invited to one site must not get to host sites of their own.
    may_create = user.is_admin or teams_of(user, Role.OWNER).exists()
    form = TeamForm(request.POST or None)
    if form.is_bound and not may_create:
        raise PermissionDenied("Only an admin or the owner of a team can create a team.")
    if form.is_valid():
        return redirect("team", create_team(form.cleaned_data["name"], user).pk)
    listed = teams_of(user).annotate(
        sites=Count("projects", distinct=True),
        members=Count("memberships", distinct=True),
        role=Subquery(user.memberships.filter(team=OuterRef("pk")).values("role")),
    )
    rows = [(team, Role(team.role).label if team.role else "Admin") for team in listed]
    return render(request, "manage/teams.html", {"rows": rows, "form": form if may_create else None})


@team_view(Role.OWNER)
def team_settings(request: ProjectRequest, team: Team) -> HttpResponse:
    form = TeamForm(posted_data(request, "rename"), instance=copy(team))
    if form.is_valid():
        form.instance.save(update_fields=["name"])
        return saved(request)
    sites = team.projects.count()
    if "delete" in request.POST and not sites:
        team.delete()
        messages.success(request, f"Deleted {team}.")
        return redirect("teams")
    return render_section(request, team, "team_settings", form=form, sites=sites)
