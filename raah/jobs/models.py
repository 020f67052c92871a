from django.db import models

from raah.installation import folder_name
from raah.projects.models import Project


class Job(models.Model):
    """Long work on the event store. Whichever process holds the store runs it, and anyone can watch."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=40)
    project = models.ForeignKey(Project, null=True, on_delete=models.CASCADE, related_name="jobs")
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    alive_at = models.DateTimeField(null=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # The data folder that holds its files. Only a process with that folder runs it; any does, if this is empty.
    folder = models.CharField(max_length=16, blank=True, default=folder_name)

    class Meta:
        # So a backup never meets half an import, or an erasure half a backup.
        constraints = [models.UniqueConstraint(fields=["state"], condition=models.Q(state="running"), name="one_job")]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def over(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)

    def advance(self, done: int, total: int) -> None:
        Job.objects.filter(pk=self.pk).update(done=done, total=total)
