"""Decorators for pages outside a project."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

from raah.projects.access import Access, ProjectRequest, Role, View, role_in
from raah.projects.models import Team, User


def user_of(request: HttpRequest) -> User:
    """The user of a view that needs one."""
    return cast(User, request.user)


def user_view(view: View) -> View:
    return never_cache(login_required(view))


def admin_view(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not user_of(request).is_admin:
            raise PermissionDenied("Only an admin of this installation can open this page.")
        return view(request, **arguments)

    return user_view(guarded)


def team_view(role: Role) -> Callable[[View], View]:
    """Like `project_view`, for the URL argument `team_id`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, team_id: int) -> HttpResponseBase:
            team = get_object_or_404(Team, pk=team_id)
            if not (held := role_in(request.user, team)):
                raise Http404
            if held < role:
                raise PermissionDenied(f"This needs the {role.label.lower()} role in {team}.")
            cast(ProjectRequest, request).access = Access(held)
            return view(request, team)

        return user_view(guarded)

    return decorate
