from django.db import models

from raah.projects.models import Project
from raah.store.models import Origin


class Kind(models.TextChoices):
    LINES = "lines", "Event lines"
    PLAUSIBLE = "plausible", "Plausible"
    UMAMI = "umami", "Umami"


class Import(models.Model):
    """One file that was loaded into a project. It counts once its origin is visible."""

    origin = models.OneToOneField(Origin, on_delete=models.CASCADE, related_name="+")
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, db_index=True)  # SHA-256 of what the file holds
    created_at = models.DateTimeField(auto_now_add=True)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.LINES)
    report = models.JSONField(default=dict)  # as ingest.imports.report.Report has it
    build = models.PositiveBigIntegerField(default=0)  # marks the summary rows of imported totals

    def __str__(self) -> str:
        return self.name

    @classmethod
    def earlier(cls, project: Project, digest: str) -> "Import | None":
        finished = cls.objects.filter(origin__project=project, origin__visible=True)
        return finished.filter(digest=digest).first() if digest else None

    def refusal(self, name: str) -> str:
        """For the same file, given again."""
        return f"{name} was imported on {self.created_at:%Y-%m-%d}. Nothing was added."
