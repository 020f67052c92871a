from django.db import models

from raah.projects.models import Project, new_token


class Frequency(models.TextChoices):
    WEEKLY = "weekly"
    MONTHLY = "monthly"


class Subscription(models.Model):
    """One address that gets a project's report by e-mail."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="subscriptions")
    email = models.EmailField("e-mail address")
    frequency = models.CharField(max_length=10, choices=Frequency, default=Frequency.WEEKLY)
    token = models.CharField(max_length=64, unique=True, default=new_token, editable=False)  # unsubscribes
    due_at = models.DateTimeField(db_index=True, editable=False)
    failure = models.CharField(max_length=300, blank=True, editable=False)  # why the last attempt failed

    class Meta:
        ordering = ["email", "frequency"]
        constraints = [models.UniqueConstraint(fields=["project", "email", "frequency"], name="one_subscription")]

    def __str__(self) -> str:
        return self.email
