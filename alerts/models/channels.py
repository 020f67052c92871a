import secrets

from django.db import models
from django.db.models import Q, QuerySet

from alerts.channels.kinds import KINDS, Kind
from alerts.models.base import Configured, validate_target
from raah.projects.models import TEAM_OR_PROJECT, Project, Team


def new_message_id() -> str:
    return f"msg_{secrets.token_hex(14)}"


class Channel(Configured):
    """Where messages go. It belongs to one project, or to a team, whose projects can all use it."""

    team = models.ForeignKey(Team, null=True, blank=True, on_delete=models.CASCADE, related_name="channels")
    project = models.ForeignKey(Project, null=True, blank=True, on_delete=models.CASCADE, related_name="channels")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=20)
    url = models.CharField(max_length=2000, blank=True)
    token = models.CharField(max_length=500, blank=True)
    recipient = models.CharField(max_length=1000, blank=True)
    enabled = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    secret = models.CharField(max_length=100, blank=True, editable=False)
    # Keeps messages as far apart as the service asks.
    ready_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.CheckConstraint(condition=TEAM_OR_PROJECT, name="channel_has_one_place")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of(cls, project: Project) -> QuerySet["Channel"]:
        return cls.objects.filter(Q(project=project) | Q(team=project.team_id))

    @property
    def shared(self) -> bool:
        return self.team_id is not None

    def place_in(self, project: Project, shared: bool) -> None:
        self.team, self.project = (project.team, None) if shared else (None, project)

    @property
    def service(self) -> Kind:
        return KINDS[self.kind]

    def clean(self) -> None:
        if self.kind in KINDS:
            self.service.clean(self, validate_target)


class Delivery(models.Model):
    """One message on its way to one channel, or to one subscriber of a status page."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="deliveries")
    channel = models.ForeignKey(Channel, null=True, on_delete=models.CASCADE, related_name="deliveries")
    subscriber = models.ForeignKey("alerts.Subscriber", null=True, on_delete=models.CASCADE, related_name="deliveries")
    incident = models.ForeignKey("alerts.Incident", null=True, on_delete=models.SET_NULL, related_name="deliveries")
    # Messages of one lane go out one at a time, oldest first.
    lane = models.CharField(max_length=50)
    # The receiver is there, but did not take this message. It holds up only those about the same rule or monitor.
    refused = models.BooleanField(default=False, db_default=False)
    message_id = models.CharField(max_length=40, default=new_message_id)
    payload = models.JSONField()
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempts = models.PositiveIntegerField(default=0)
    # When to try next. A claim moves it past the end of its attempt, so a crash leads to another.
    due_at = models.DateTimeField()
    result = models.CharField(max_length=400, blank=True)
    created_at = models.DateTimeField(db_index=True)
    tried_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["lane", "id"], condition=Q(status="pending"), name="pending_deliveries")]

    def __str__(self) -> str:
        return self.message_id
