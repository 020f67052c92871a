from django.db import models

from raah.projects.models import Project


class Reason(models.TextChoices):
    """What became of an event. Each label completes "12 events …"."""

    ACCEPTED = "accepted", "were accepted"
    BOT = "bot", "came from bots"
    CAPPED = "capped", "were held back by the script, during a storm of errors or requests"
    EXCLUDED_ADDRESS = "excluded_address", "came from an excluded address"
    EXCLUDED_HOST = "excluded_host", "came from an excluded host"
    EXCLUDED_PATH = "excluded_path", "came from an excluded path"
    FOREIGN_DOMAIN = "foreign_domain", "came from a host outside the project’s domains"
    GPC = "gpc", "came with Global Privacy Control"
    INVALID = "invalid", "could not be used"
    NOISE = "noise", "were errors that the site did not cause"
    RATE_LIMITED = "rate_limited", "came too fast from one address"
    TOO_LARGE = "too_large", "came in requests that were too large"
    UNAVAILABLE = "unavailable", "were refused while they could not be saved"


class IntakeCount(models.Model):
    """How many live events met one fate, on one of a project's local days."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="intake_counts", db_index=False)
    day = models.DateField()
    reason = models.CharField(max_length=32)
    # The refused host, or what was capped. Anyone can choose a host, so it is text to escape.
    detail = models.CharField(max_length=253, blank=True)
    events = models.BigIntegerField()
    last_seen = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "day", "reason", "detail"], name="one_intake_count")]

    def __str__(self) -> str:
        return f"{self.events} {self.reason}"


class AddressSample(models.Model):
    """How a project's latest few visitors were spread over addresses. It holds no address."""

    project = models.OneToOneField(Project, on_delete=models.CASCADE, primary_key=True, related_name="+")
    visitors = models.PositiveSmallIntegerField()
    on_one_address = models.PositiveSmallIntegerField()
    # Whether that commonest address is public. One that is not is most likely a local proxy's.
    public = models.BooleanField()
    taken_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.on_one_address} of {self.visitors}"
