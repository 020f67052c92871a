"""What the relational database records about the event store."""

from django.db import models

from raah.projects.models import Project


class StoredDay(models.Model):
    """A day on which a project has rows in one table, and whether its summary covers them all."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+", db_index=False)
    table = models.CharField(max_length=20)
    day = models.DateField()
    # Goes up with each write after the day's end. While it is ahead of the summary's, the day is read raw.
    revision = models.PositiveBigIntegerField(default=1)
    summarised_revision = models.PositiveBigIntegerField(default=0)
    build = models.PositiveBigIntegerField(default=0)  # marks the current summary's rows
    layout = models.TextField(blank=True)  # the summary's groupings
    claimed_until = models.DateTimeField(null=True)
    sealed = models.BooleanField(default=False)  # only the summary is left

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "table", "day"], name="one_stored_day")]

    def __str__(self) -> str:
        return f"{self.table} on {self.day}"


class Origin(models.Model):
    """Marks the rows of one import, which no query sees until all of them are stored."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")
    visible = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"origin {self.pk}"


class Heartbeat(models.Model):
    name = models.CharField(max_length=40, primary_key=True)
    at = models.DateTimeField()
    unbroken_since = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
