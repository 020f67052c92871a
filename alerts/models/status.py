from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from alerts.models.base import Configured
from alerts.models.history import Incident
from alerts.models.maintenance import Maintenance
from alerts.models.monitors import Monitor
from alerts.models.rules import Rule
from raah.projects.cleaning import clean_host
from raah.projects.models import Project, new_token


class StatusPage(Configured):
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="status_pages")
    slug = models.SlugField(max_length=60, unique=True, error_messages={"unique": "This address is taken."})
    title = models.CharField(max_length=100)
    description = models.TextField(max_length=1000, blank=True)
    website = models.URLField(max_length=500, blank=True)
    domain = models.CharField(
        max_length=253, null=True, blank=True, unique=True, error_messages={"unique": "This domain is taken."}
    )
    logo = models.BinaryField(default=b"", blank=True, editable=True)
    published = models.BooleanField(default=True)
    automatic_incidents = models.BooleanField(default=True)
    show_response_times = models.BooleanField(default=True)
    allow_subscriptions = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    render_at = models.DateTimeField(default=timezone.now, editable=False, db_index=True)
    rendered_at = models.DateTimeField(null=True, editable=False)
    announced_maintenance = models.ManyToManyField(Maintenance, editable=False, related_name="+")

    class Meta:
        ordering = ["title", "pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def url(self) -> str:
        return f"https://{self.domain}/" if self.domain else self.own_url

    @property
    def own_url(self) -> str:
        """The address that works with or without a custom domain."""
        return f"{settings.RAAH_URL}/status/{self.slug}/"

    @property
    def monitors(self) -> list[Monitor]:
        return [component.monitor for component in self.components.select_related("monitor") if component.monitor]

    @property
    def alerts(self) -> list[Rule]:
        return [component.rule for component in self.components.select_related("rule") if component.rule]

    @property
    def takes_subscribers(self) -> bool:
        return self.allow_subscriptions and bool(settings.RAAH_EMAIL_URL)

    def clean(self) -> None:
        self.slug = self.slug.lower()
        try:
            self.domain = _clean_domain(self.domain) if self.domain else None
        except ValidationError as error:
            raise ValidationError({"domain": error}) from None


def _clean_domain(text: str) -> str:
    domain = clean_host(text)
    parent, _, top = domain.rpartition(".")
    if not parent or top.isdigit():
        raise ValidationError("Give a full domain name, such as status.example.com.")
    if domain == urlsplit(settings.RAAH_URL).hostname:
        raise ValidationError("This is Raah's own domain. A status page needs another.")
    return domain


class Component(models.Model):
    """A line on a status page, backed by a monitor or by a rule."""

    page = models.ForeignKey(StatusPage, on_delete=models.CASCADE, related_name="components")
    monitor = models.ForeignKey(Monitor, null=True, on_delete=models.CASCADE, related_name="components")
    rule = models.ForeignKey(Rule, null=True, on_delete=models.CASCADE, related_name="components")
    # Empty, it takes the name of what backs it.
    label = models.CharField(max_length=100, blank=True)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.label or self.watch.name

    @property
    def watch(self) -> Monitor | Rule:
        watch = self.monitor or self.rule
        assert watch
        return watch


class Stage(models.TextChoices):
    INVESTIGATING = "investigating"
    IDENTIFIED = "identified"
    MONITORING = "monitoring"
    RESOLVED = "resolved"


class Notice(models.Model):
    """An incident as a status page tells it. Raah wrote it if it has a `source`."""

    class Impact(models.TextChoices):
        NONE = "none", "None: for information"
        MINOR = "minor", "Minor: degraded performance"
        MAJOR = "major", "Major: partial outage"
        CRITICAL = "critical", "Critical: major outage"

    page = models.ForeignKey(StatusPage, on_delete=models.CASCADE, related_name="notices")
    source = models.ForeignKey(Incident, null=True, editable=False, on_delete=models.CASCADE, related_name="notices")
    title = models.CharField(max_length=200)
    impact = models.CharField(max_length=10, choices=Impact, default=Impact.MINOR)
    components = models.ManyToManyField(Component, blank=True, related_name="notices")
    started_at = models.DateTimeField(default=timezone.now, editable=False)
    resolved_at = models.DateTimeField(null=True, editable=False)
    # A removed notice keeps its row, or Raah would write it again for as long as its source lasts.
    removed = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["-started_at", "-pk"]
        constraints = [models.UniqueConstraint(fields=["page", "source"], name="one_notice_per_incident")]

    def __str__(self) -> str:
        return self.title


class Update(models.Model):
    notice = models.ForeignKey(Notice, on_delete=models.CASCADE, related_name="updates")
    status = models.CharField(max_length=15, choices=Stage, default=Stage.INVESTIGATING)
    body = models.TextField(max_length=5000)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.body


class Subscriber(models.Model):
    page = models.ForeignKey(StatusPage, on_delete=models.CASCADE, related_name="subscribers")
    email = models.EmailField()
    token = models.CharField(max_length=64, unique=True, default=new_token)
    asked_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["page", "email"], name="one_subscriber_per_address")]

    def __str__(self) -> str:
        return self.email


class Rendering(models.Model):
    """One file of a status page, ready to be served."""

    page = models.ForeignKey(StatusPage, on_delete=models.CASCADE, related_name="renderings")
    path = models.CharField(max_length=50)
    content_type = models.CharField(max_length=50)
    body = models.BinaryField()
    # What is served instead once the copy is old, if that differs.
    stale_body = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["page", "path"], name="one_rendering")]

    def __str__(self) -> str:
        return self.path
