"""Who may open which project's pages."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import patch_cache_control

from raah.projects.models import Guest, Membership, Project, Role, ShareLink, Team, User

__all__ = ["Access", "ProjectRequest", "Role", "open_share", "project_view", "projects_of", "role_in", "teams_of"]

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Access:
    role: Role
    is_shared: bool = False

    @property
    def can_edit(self) -> bool:
        return self.role >= Role.EDITOR

    @property
    def is_owner(self) -> bool:
        return self.role >= Role.OWNER


class ProjectRequest(HttpRequest):
    """The type of a request inside a `project_view`."""

    access: Access


def projects_of(user: User | AnonymousUser) -> QuerySet[Project]:
    """The projects that a user may see, by name."""
    projects = Project.objects.select_related("team").order_by("name", "pk")
    if not isinstance(user, User):
        return projects.none()
    if user.is_admin:
        return projects
    return projects.filter(Q(team__in=user.memberships.values("team")) | Q(pk__in=user.guests.values("project")))


def teams_of(user: User, role: Role = Role.VIEWER) -> QuerySet[Team]:
    """The teams in which a user has at least this role, by name."""
    teams = Team.objects.order_by("name", "pk")
    return teams if user.is_admin else teams.filter(pk__in=user.memberships.filter(role__gte=role).values("team"))


def role_in(user: User | AnonymousUser, place: Project | Team) -> Role | None:
    if isinstance(place, Project):
        return _project_and_role(user, place.public_id)[1]
    if not isinstance(user, User):
        return None
    if user.is_admin:
        return Role.OWNER
    membership = user.memberships.filter(team=place).first()
    return Role(membership.role) if membership else None


def open_share(request: HttpRequest, link: ShareLink) -> None:
    """Lets this browser see the link's project for as long as the link exists."""
    request.session[_share_key(link.project.public_id)] = link.token


def project_view(role: Role, shareable: bool = False) -> Callable[[View], View]:
    """Turns the URL's `project_id` into a project for those who have `role`, and sets `request.access`.

    A shareable view also answers a share link's GET, so it must show no single visit and no stack trace.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, project_id: str, **arguments: Any) -> HttpResponseBase:
            project, held = _project_and_role(request.user, project_id)
            if project and held:
                if held < role:
                    raise PermissionDenied(f"This needs the {role.label.lower()} role in {project.name}.")
                access = Access(held)
            elif shareable and role == Role.VIEWER and (project := _shared_project(request, project_id)):
                access = Access(Role.VIEWER, is_shared=True)
            elif request.user.is_authenticated:
                raise Http404
            else:
                return _to_sign_in(request)
            cast(ProjectRequest, request).access = access
            response = view(request, project, **arguments)
            if not response.has_header("Cache-Control"):
                patch_cache_control(response, private=True, no_cache=True)
            return response

        vars(guarded).update(role=role, shareable=shareable)  # for menus, which show only what a viewer may open
        return guarded

    return decorate


def _project_and_role(user: User | AnonymousUser, public_id: str) -> tuple[Project | None, Role | None]:
    if not isinstance(user, User) or not public_id.isprintable():
        return None, None
    project = (
        Project.objects.select_related("team")
        .annotate(
            as_member=Subquery(Membership.objects.filter(user=user, team=OuterRef("team")).values("role")),
            as_guest=Subquery(Guest.objects.filter(user=user, project=OuterRef("pk")).values("role")),
        )
        .filter(public_id=public_id)
        .first()
    )
    if project is None:
        return None, None
    held = Role.OWNER if user.is_admin else max(project.as_member or 0, project.as_guest or 0)
    return project, Role(held) if held else None


def _share_key(public_id: str) -> str:
    return f"share:{public_id}"


def _shared_project(request: HttpRequest, public_id: str) -> Project | None:
    token = request.session.get(_share_key(public_id))
    if not token or request.method not in ("GET", "HEAD"):
        return None
    return Project.objects.select_related("team").filter(public_id=public_id, share_links__token=token).first()


def _to_sign_in(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        # htmx would follow a redirect and put the sign-in page inside a panel.
        return HttpResponse(status=401, headers={"HX-Refresh": "true"})
    return redirect_to_login(request.get_full_path())
