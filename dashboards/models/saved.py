from django.db import models

from raah.projects.models import Project


class Segment(models.Model):
    """A set of filters, saved under a name."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="segments")
    name = models.CharField(max_length=100)
    filters = models.JSONField()  # as the API spells them

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_segment_a_name")]

    def __str__(self) -> str:
        return self.name


class Note(models.Model):
    """A remark on the project's charts, at a local day."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="notes")
    day = models.DateField()
    text = models.CharField(max_length=200)

    class Meta:
        ordering = ["day", "pk"]

    def __str__(self) -> str:
        return self.text
