"""What every API view builds on: keys, the shape of errors, and collections that belong to a project."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.urls import URLPattern, path
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import pagination, permissions, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from raah.projects.api_errors import error_response
from raah.projects.keys import KeyAuthentication, key_of, project_for
from raah.projects.models import Project

__all__ = ["KeyAuthentication", "ProjectViewSet", "collection_urls", "error_response", "key_of", "project_for"]


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Results(pagination.BasePagination):
    """A whole list, inside an object that has room for more."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        return list(queryset)

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "required": ["results"], "properties": {"results": schema}}


class ProjectViewSet(viewsets.ModelViewSet):
    """Set `queryset`, of a model with a `project`, and `serializer_class`, which finds `context["project"]`."""

    pagination_class = Results

    @cached_property
    def project(self) -> Project:
        writes = self.request.method not in permissions.SAFE_METHODS
        return project_for(self.request, self.kwargs["project_id"], manage=writes)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.project  # noqa: B018 - refuses before any action runs

    def get_queryset(self) -> QuerySet:
        everything = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return everything.none()
        return (everything if everything.ordered else everything.order_by("pk")).filter(project=self.project)

    def get_serializer_context(self) -> dict[str, Any]:
        project = None if getattr(self, "swagger_fake_view", False) else self.project
        return {**super().get_serializer_context(), "project": project}

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.save(project=self.project)


def collection_urls(name: str, viewset: type[ProjectViewSet]) -> list[URLPattern]:
    """/api/v1/projects/<project_id>/NAME/ and …/NAME/<pk>/, named `api_NAME` and `api_NAME_item`."""
    route, url_name = f"api/v1/projects/<str:project_id>/{name}/", f"api_{name.replace('-', '_')}"
    item = viewset.as_view({"get": "retrieve", "patch": "partial_update", "delete": "destroy"})
    return [
        path(route, viewset.as_view({"get": "list", "post": "create"}), name=url_name),
        path(f"{route}<str:pk>/", item, name=f"{url_name}_item"),
    ]
