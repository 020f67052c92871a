"""/api/v1/projects/: the projects that a key reaches."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import permissions, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from raah.errors import RaahError
from raah.jobs.cleanup import delete_project
from raah.projects.api import Results, key_of, project_for
from raah.projects.cleaning import LISTS, clean_timezone
from raah.projects.keys import KeyNotAllowed
from raah.projects.models import Project
from raah.projects.privacy import CHOICES
from raah.projects.tag import script_tag


class CleanList(serializers.ListField):
    child = serializers.CharField(allow_blank=True)

    def to_internal_value(self, data: Any) -> list[str]:
        return LISTS[str(self.field_name)](super().to_internal_value(data))


class PrivacySerializer(serializers.Serializer):
    """Reads as what is in force. Writing null leaves a setting to the team."""

    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            name: serializers.BooleanField(required=False, allow_null=True, help_text=texts["help"])
            for name, texts in CHOICES.items()
        }

    def to_internal_value(self, data: Any) -> Any:
        # A misspelt setting must not pass for one that was turned off.
        if isinstance(data, dict) and (unknown := data.keys() - CHOICES.keys()):
            raise serializers.ValidationError(f"There is no setting {min(unknown)[:40]!a}.")
        return super().to_internal_value(data)


class ProjectSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="public_id", read_only=True)
    privacy = PrivacySerializer(required=False)
    tag = serializers.SerializerMethodField()

    class Meta:
        model = Project
        fields = ["id", "name", "timezone", *LISTS, "privacy", "tag", "created_at"]

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {name: CleanList(required=name == "domains") for name in LISTS}

    def get_tag(self, project: Project) -> str:
        return script_tag(project)

    def validate_timezone(self, zone: str) -> str:
        return clean_timezone(zone)

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        choices = (self.instance.privacy_choices if self.instance else {}) | fields.pop("privacy", {})
        return fields | {"privacy_choices": {name: value for name, value in choices.items() if value is not None}}


@extend_schema(tags=["projects"])
class Projects(viewsets.ModelViewSet):
    """A project's key reaches that project. A team's key reaches all of the team's, and can create one."""

    queryset = Project.objects.none()
    serializer_class = ProjectSerializer
    pagination_class = Results

    def get_queryset(self) -> QuerySet[Project]:
        key = key_of(self.request)
        projects = key.team.projects.all() if key.team else Project.objects.filter(pk=key.project_id or 0)
        return projects.select_related("team").order_by("pk")

    def get_object(self) -> Project:
        writes = self.request.method not in permissions.SAFE_METHODS
        return project_for(self.request, self.kwargs["project_id"], manage=writes)

    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if key_of(request, manage=True).team is None:
            raise KeyNotAllowed("This key belongs to one project. Creating a project needs a team's key.")
        return super().create(request, *args, **kwargs)

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.save(team=key_of(self.request).team)

    @extend_schema(parameters=[OpenApiParameter("name", required=True, description="Its name, to confirm.")])
    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Deletes the project and all its data."""
        project = self.get_object()
        if request.query_params.get("name") != project.name:
            raise RaahError("This removes all of the project's data. Confirm it by adding ?name= with its name.")
        delete_project(project)
        return Response(status=204)
