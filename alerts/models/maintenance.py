from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import models

from alerts.models.base import Configured
from alerts.models.monitors import Monitor
from alerts.models.rules import Rule
from raah.projects.models import Project

REPEAT_PERIODS = {"daily": timedelta(days=1), "weekly": timedelta(weeks=1)}


class Maintenance(Configured):
    """A time in which some monitors and rules neither fail nor recover, and which does not count against uptime."""

    class Repeat(models.TextChoices):
        NEVER = "never", "Does not repeat"
        DAILY = "daily", "Every day"
        WEEKLY = "weekly", "Every week"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="maintenance")
    title = models.CharField(max_length=200)
    description = models.TextField(max_length=5000, blank=True)
    # Of a window that repeats, the first time.
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    repeat = models.CharField(max_length=10, choices=Repeat, default=Repeat.NEVER)
    monitors = models.ManyToManyField(Monitor, blank=True, related_name="maintenance")
    rules = models.ManyToManyField(Rule, blank=True, related_name="maintenance")
    # Whether status pages show its title and description.
    published = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-starts_at", "-pk"]

    def __str__(self) -> str:
        return self.title

    def clean(self) -> None:
        if not (self.starts_at and self.ends_at):
            return
        if not (self.starts_at.year >= 2000 and self.ends_at.year <= 2200):
            raise ValidationError({"starts_at": "The window must lie between the years 2000 and 2200."})
        if self.ends_at <= self.starts_at:
            raise ValidationError({"ends_at": "The end must come after the start."})
        if self.ends_at - self.starts_at >= REPEAT_PERIODS.get(self.repeat, timedelta.max):
            raise ValidationError({"repeat": "The window must end before it starts again."})
