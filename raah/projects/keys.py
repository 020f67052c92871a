"""API keys: making them, and finding what a request's key may reach."""

from typing import Any, cast

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from raah.errors import RaahError
from raah.projects.models import ApiKey, Project, Scope, Team, digest_of, new_token


class UnknownProject(RaahError):
    code = "unknown_project"
    status = 404


class KeyNotAllowed(RaahError):
    code = "forbidden"
    status = 403


def create_key(place: Project | Team, scope: str = Scope.MANAGE, name: str = "API key") -> str:
    """Returns the new key, which cannot be read again."""
    token = f"raah_{new_token()}"
    place.keys.create(name=name, scope=scope, digest=digest_of(token), hint=token[-4:])
    return token


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, ApiKey]:
        scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send an API key in the header `Authorization: Bearer KEY`.", "missing_key")
        try:
            key = ApiKey.objects.select_related("project__team").get(digest=digest_of(token.strip()))
        except ApiKey.DoesNotExist:
            raise AuthenticationFailed("This API key is wrong or was revoked.", "invalid_key") from None
        return key, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def key_of(request: Request, manage: bool = False) -> ApiKey:
    key = cast(ApiKey, request.auth)
    if manage and key.scope != Scope.MANAGE:
        raise KeyNotAllowed("This API key can only read. Changes need a key with the manage scope.")
    return key


def project_for(request: Request, public_id: str, manage: bool = False) -> Project:
    """The named project, if the request's key reaches it. Another's project looks like one that does not exist."""
    key = key_of(request)
    project = key.project
    if project is None and str(public_id).isprintable():
        project = Project.objects.select_related("team").filter(team=key.team_id, public_id=public_id).first()
    if project is None or project.public_id != public_id:
        raise UnknownProject(f"This API key has no project {ascii(public_id)[:40]}.")
    key_of(request, manage)
    return project
