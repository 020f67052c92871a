from django.db import models

from raah.projects.models import Project

MAX_RELEASE = 100
MAX_FILE = 500


class Status(models.TextChoices):
    OPEN = "open"
    RESOLVED = "resolved"
    IGNORED = "ignored"


class ErrorGroup(models.Model):
    """One bug's history, which outlives its rows, and what the team decided about it."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="error_groups", db_index=False)
    key = models.CharField(max_length=32)  # its value of the dimension error_group
    name = models.TextField(blank=True)
    message = models.TextField(blank=True)
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField()
    first_release = models.TextField(blank=True)
    last_release = models.TextField(blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    decided_at = models.DateTimeField(null=True)
    # Releases that came before the fix. Browsers still run them for a while, which is no regression.
    unfixed_releases = models.JSONField(default=list)
    # When Raah found the group to be new, or back. Null for one that came with old data.
    raised_at = models.DateTimeField(null=True)
    has_returned = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_error_group")]
        indexes = [models.Index(fields=["project", "raised_at"], name="raised_error_groups")]

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        return ": ".join(filter(None, (self.name, self.message))) or "Error"


class ErrorScan(models.Model):
    """A project's groups cover the days whose summaries are no newer than this build."""

    project = models.OneToOneField(Project, on_delete=models.CASCADE, primary_key=True, related_name="+")
    build = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"build {self.build}"


class SourceMap(models.Model):
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="source_maps", db_index=False)
    release = models.CharField(max_length=MAX_RELEASE)
    file = models.CharField(max_length=MAX_FILE)  # the end of the minified script's path
    size = models.PositiveIntegerField()
    has_sources = models.BooleanField()
    uploaded_at = models.DateTimeField()
    content = models.BinaryField()  # as uploaded, under zlib. Last, since SQLite reads a row's columns in order.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "release", "file"], name="one_source_map")]

    def __str__(self) -> str:
        return f"{self.file} of {self.release}"
