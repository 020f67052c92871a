from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from alerts.models.base import Health
from alerts.models.channels import Channel
from alerts.models.monitors import Monitor
from alerts.models.rules import Rule
from raah.projects.models import Project


class Check(models.Model):
    """One recent result of a monitor. Times are in ms."""

    monitor = models.ForeignKey(Monitor, on_delete=models.CASCADE, related_name="checks", db_index=False)
    at = models.DateTimeField()
    # `at` in units of SLOT_SECONDS, by which any database can group quickly.
    slot = models.PositiveIntegerField()
    error = models.CharField(max_length=400, blank=True)
    status = models.PositiveSmallIntegerField(null=True)
    duration = models.FloatField(null=True)
    dns = models.FloatField(null=True)
    tcp = models.FloatField(null=True)
    tls = models.FloatField(null=True)
    ttfb = models.FloatField(null=True)
    download = models.FloatField(null=True)

    SLOT_SECONDS = 900

    class Meta:
        indexes = [models.Index(fields=["monitor", "slot"], name="checks_in_order")]

    def __str__(self) -> str:
        return self.error or "Passed"


class Span(models.Model):
    """A stretch of time in which a monitor or a rule had one health. Time outside every span has no data."""

    monitor = models.ForeignKey(Monitor, null=True, on_delete=models.CASCADE, related_name="spans")
    rule = models.ForeignKey(Rule, null=True, on_delete=models.CASCADE, related_name="spans")
    health = models.CharField(max_length=12, choices=Health)
    start = models.DateTimeField()
    end = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"{self.health} from {self.start}"


class Incident(models.Model):
    """One time that a rule fired, a monitor was down or a certificate ran low. It outlives the rule or monitor."""

    class Kind(models.TextChoices):
        ALERT = "alert"
        MONITOR = "monitor", "Outage"
        CERTIFICATE = "certificate"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="incidents")
    monitor = models.ForeignKey(Monitor, null=True, on_delete=models.SET_NULL, related_name="incidents")
    rule = models.ForeignKey(Rule, null=True, on_delete=models.SET_NULL, related_name="incidents")
    kind = models.CharField(max_length=12, choices=Kind)
    name = models.CharField(max_length=100)
    # The `data` of its first message.
    details = models.JSONField()
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    ending = models.TextField(blank=True)
    # False while it is muted. Whoever was told of its start is told of its end.
    announced = models.BooleanField(default=False)
    told = models.ManyToManyField(Channel, related_name="+")
    evidence = models.JSONField(default=dict)
    evidence_due_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        ordering = ["-started_at", "-pk"]
        indexes = [models.Index(fields=["announced"], condition=Q(ended_at=None), name="open_incidents")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("alerts:incident", args=[self.project.public_id, self.pk])

    @property
    def link(self) -> str:
        return settings.RAAH_URL + self.get_absolute_url()

    @property
    def watch(self) -> Monitor | Rule | None:
        return self.monitor or self.rule
