"""The REST collections."""

from typing import Any

from django.db.models import QuerySet

from alerts import editing
from alerts.api.serializers import (
    ChannelSerializer,
    IncidentSerializer,
    MaintenanceSerializer,
    MonitorSerializer,
    RuleSerializer,
    StatusPageSerializer,
    require_team_key,
)
from alerts.models import Channel, Incident, Maintenance, Monitor, Rule, StatusPage
from alerts.status import copies
from alerts.status.publishing import publish_soon
from raah.projects.api import ProjectViewSet


class Channels(ProjectViewSet):
    """The project's channels, and its team's."""

    queryset, serializer_class = Channel.objects.all(), ChannelSerializer

    def get_queryset(self) -> QuerySet:
        return super().get_queryset() if getattr(self, "swagger_fake_view", False) else Channel.of(self.project)

    def check_object_permissions(self, request: Any, channel: Channel) -> None:
        if channel.shared and request.method in ("PATCH", "DELETE"):
            require_team_key(request)


class Watches(ProjectViewSet):
    def perform_destroy(self, watch: Any) -> None:
        editing.delete(watch)


class Rules(Watches):
    """Alerts on real visitors' figures."""

    queryset, serializer_class = Rule.objects.prefetch_related("channels"), RuleSerializer


class Monitors(Watches):
    """HTTP checks and heartbeats."""

    queryset, serializer_class = Monitor.objects.prefetch_related("channels"), MonitorSerializer


class MaintenanceWindows(ProjectViewSet):
    """Maintenance windows."""

    queryset, serializer_class = Maintenance.objects.prefetch_related("monitors", "rules"), MaintenanceSerializer

    def finalize_response(self, request: Any, response: Any, *args: Any, **kwargs: Any) -> Any:
        if request.method != "GET" and response.status_code < 300:
            publish_soon(self.project.status_pages.values_list("pk", flat=True))
        return super().finalize_response(request, response, *args, **kwargs)


class StatusPages(ProjectViewSet):
    """Public status pages."""

    queryset, serializer_class = StatusPage.objects.defer("logo"), StatusPageSerializer

    def perform_destroy(self, page: Any) -> None:
        page.delete()
        copies.forget_index()


class Incidents(ProjectViewSet):
    """The latest 500."""

    queryset, serializer_class = Incident.objects.select_related("project").defer("evidence"), IncidentSerializer
    http_method_names = ["get", "head", "options"]

    def paginate_queryset(self, queryset: Any) -> Any:
        return super().paginate_queryset(queryset[:500])
