"""What the API takes and shows. Each model checks itself, so the API and the forms refuse the same things."""

import copy
from contextlib import AbstractContextManager
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied

from alerts import editing
from alerts.addresses import host_only, without_password
from alerts.channels.kinds import KINDS
from alerts.models import Channel, Incident, Maintenance, Monitor, Rule, StatusPage
from alerts.secrets import keep_secrets
from alerts.status.components import MOST_COMPONENTS, set_components
from alerts.status.publishing import publish_soon
from alerts.uptime.heartbeats import beat_url
from raah.projects.api import key_of


class OwnKeys(serializers.PrimaryKeyRelatedField):
    """The id of a row that the project may use."""

    def __init__(self, model: type[Model], **options: Any) -> None:
        super().__init__(queryset=model._default_manager.none(), pk_field=serializers.IntegerField(), **options)
        self.model = model

    def get_queryset(self) -> QuerySet:
        project = self.context["project"]
        return Channel.of(project) if self.model is Channel else self.model._default_manager.filter(project=project)


def keys_of(model: type[Model], most: int = 1000, **options: Any) -> serializers.ListField:
    return Keys(child=OwnKeys(model), required=False, max_length=most, **options)


class Keys(serializers.ListField):
    def to_representation(self, rows: Any) -> list[int]:
        return [row.pk for row in (rows.all() if hasattr(rows, "all") else rows)]


class CheckedSerializer(serializers.ModelSerializer):
    """Builds the row as it would be, lets it check and tidy itself, and stores that."""

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        model: Any = self.Meta.model
        self.row = copy.copy(self.instance) if self.instance else model(project=self.context["project"])
        for name, value in given.items():
            if not isinstance(self.fields[name], Keys):
                setattr(self.row, name, value)
        if self.instance:
            keep_secrets(self.instance, self.row, given)
        self.row.clean()
        self.row.validate_unique()
        return given

    def save(self, **_: Any) -> Any:
        with self.storing():
            self.row.save()
            self.link({name: rows for name, rows in self.validated_data.items() if isinstance(self.fields[name], Keys)})
        self.is_new, self.instance = self.instance is None, self.row
        return self.row

    def storing(self) -> AbstractContextManager:
        return editing.saving(self.row) if isinstance(self.row, Rule | Monitor) else transaction.atomic()

    def link(self, related: dict[str, list[Any]]) -> None:
        for name, rows in related.items():
            getattr(self.row, name).set(rows)


class ChannelSerializer(CheckedSerializer):
    """Where alerts and monitors send their messages."""

    kind = serializers.ChoiceField(list(KINDS), default="webhook")
    shared = serializers.BooleanField(required=False, help_text="Whether it is the team's. Needs a key of the team.")
    secret = serializers.CharField(read_only=True, required=False, help_text="Of a webhook, and only on creation.")

    class Meta:
        model = Channel
        fields = ["id", "name", "kind", "url", "token", "recipient", "enabled", "shared", "secret", "created_at"]
        extra_kwargs = {"token": {"write_only": True}}

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        shared = given.pop("shared", None)
        super().validate(given)
        if shared is not None and shared != self.row.shared:
            require_team_key(self.context["request"])
            self.row.place_in(self.context["project"], shared)
        return given

    def to_representation(self, channel: Channel) -> dict[str, Any]:
        shown = super().to_representation(channel) | {"url": host_only(channel.url)}
        if not (getattr(self, "is_new", False) and channel.secret):
            del shown["secret"]
        return shown


def require_team_key(request: Any) -> None:
    if not key_of(request).team_id:
        raise PermissionDenied("A team's channel serves other projects too, so changing one needs a key of the team.")


WATCH_FIELDS = ["id", "name", "kind", "channels", "paused", "muted_until", "state", "failing_since", "checked_at"]


class RuleSerializer(CheckedSerializer):
    """A condition on what real visitors see."""

    channels = keys_of(Channel)

    class Meta:
        model = Rule
        fields = [*WATCH_FIELDS, "metric", "filters", "above", "below", "window_minutes", "min_samples"]
        fields += ["evaluations_to_fire", "evaluations_to_clear", "value", "note", "created_at"]


class MonitorSerializer(CheckedSerializer):
    """An address that Raah checks, or a heartbeat that it waits for."""

    channels = keys_of(Channel)
    heartbeat_url = serializers.SerializerMethodField()

    class Meta:
        model = Monitor
        fields = [*WATCH_FIELDS, "url", "interval_seconds", "failures_to_alert", "successes_to_recover", "method"]
        fields += ["headers", "body", "expected_status", "keyword", "keyword_absent", "follow_redirects"]
        fields += ["timeout_seconds", "certificate_days", "grace_seconds", "heartbeat_url", "last_error"]
        fields += ["last_duration", "certificate_expires_at", "created_at"]
        extra_kwargs = {"headers": {"write_only": True}, "body": {"write_only": True}}

    def get_heartbeat_url(self, monitor: Monitor) -> str | None:
        """Whoever has it can report for the job, so a key that only reads is not told."""
        return beat_url(monitor) if monitor.is_heartbeat and key_of(self.context["request"]).scope == "manage" else None

    def to_representation(self, monitor: Monitor) -> dict[str, Any]:
        return super().to_representation(monitor) | {"url": without_password(monitor.url)}


class MaintenanceSerializer(CheckedSerializer):
    """A time in which some monitors and alerts neither fail nor recover."""

    monitors, rules = keys_of(Monitor), keys_of(Rule)

    class Meta:
        model = Maintenance
        fields = ["id", "title", "description", "starts_at", "ends_at", "repeat", "monitors", "rules", "published"]


class StatusPageSerializer(CheckedSerializer):
    """A public page of monitors and alerts."""

    monitors, alerts = keys_of(Monitor, MOST_COMPONENTS), keys_of(Rule, MOST_COMPONENTS)
    url = serializers.CharField(read_only=True)

    class Meta:
        model = StatusPage
        fields = ["id", "slug", "title", "description", "website", "domain", "monitors", "alerts", "published"]
        fields += ["automatic_incidents", "show_response_times", "allow_subscriptions", "url", "created_at"]

    def link(self, related: dict[str, list[Any]]) -> None:
        if related:
            watches = [*related.get("monitors", self.row.monitors), *related.get("alerts", self.row.alerts)]
            labels = {component.watch: component.label for component in self.row.components.all()}
            set_components(self.row, {watch: labels.get(watch, "") for watch in watches})
        publish_soon([self.row.pk])


class IncidentSerializer(serializers.ModelSerializer):
    alert = serializers.IntegerField(source="rule_id", allow_null=True, read_only=True)
    url = serializers.CharField(source="link", read_only=True)

    class Meta:
        model = Incident
        fields = ["id", "kind", "name", "alert", "monitor", "started_at", "ended_at", "ending", "details", "url"]
