import re
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from alerts.models.base import BaseWatch, between, validate_target
from raah.projects.models import new_token

MAX_HEADERS = 20
STATUS_RANGE = re.compile(r"([1-5]\d\d)(?:\s*-\s*([1-5]\d\d))?", re.ASCII)
HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]{1,100}: [!-~](?:[ -~]{0,4000}[!-~])?", re.ASCII)
# These say where a request ends, which is for the client to say.
FRAMING_HEADERS = ("content-length", "transfer-encoding", "connection")


def status_ranges(text: str) -> list[range]:
    matches = [STATUS_RANGE.fullmatch(part.strip()) for part in text.split(",")]
    ranges = [range(int(match[1]), int(match[2] or match[1]) + 1) for match in matches if match]
    if len(ranges) < len(matches) or not all(ranges):
        raise ValidationError("Give status codes or ranges of them, such as 200-299, 401.")
    return ranges


def validate_headers(headers: Any) -> None:
    if not isinstance(headers, dict) or len(headers) > MAX_HEADERS:
        raise ValidationError(f"Give at most {MAX_HEADERS} headers, each with a name and a value.")
    for name, value in headers.items():
        valid = isinstance(value, str) and ":" not in name and HEADER.fullmatch(f"{name}: {value}")
        if not valid or name.lower() in FRAMING_HEADERS:
            raise ValidationError(f"The header {name[:40]!a} cannot be sent. Names and values must be plain ASCII.")


class Monitor(BaseWatch):
    """An address that Raah calls, or a heartbeat: a job that calls Raah."""

    class Kind(models.TextChoices):
        HTTP = "http", "HTTP check"
        HEARTBEAT = "heartbeat", "Heartbeat"

    class State(models.TextChoices):
        UNKNOWN = "unknown"
        UP = "up"
        DOWN = "down"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.HTTP)
    interval_seconds = models.PositiveIntegerField(default=60, validators=between(5, 366 * 86400))
    failures_to_alert = models.PositiveIntegerField(default=3, validators=between(1, 100))
    successes_to_recover = models.PositiveIntegerField(default=2, validators=between(1, 100))

    url = models.CharField(max_length=2000, blank=True)
    method = models.CharField(max_length=4, choices=[(name, name) for name in ("GET", "HEAD", "POST")], default="GET")
    headers = models.JSONField(default=dict, blank=True, validators=[validate_headers])
    body = models.TextField(max_length=10_000, blank=True)
    expected_status = models.CharField(max_length=100, default="200-299")
    keyword = models.CharField(max_length=200, blank=True)
    keyword_absent = models.BooleanField(default=False)
    follow_redirects = models.BooleanField(default=True)
    timeout_seconds = models.PositiveIntegerField(default=10, validators=between(1, 60))
    certificate_days = models.PositiveIntegerField(default=14, validators=between(0, 365))

    grace_seconds = models.PositiveIntegerField(default=300, validators=between(1, 30 * 86400))
    token = models.CharField(max_length=64, unique=True, default=new_token, editable=False)

    state = models.CharField(max_length=10, choices=State, default=State.UNKNOWN, editable=False)
    due_at = models.DateTimeField(null=True, editable=False, db_index=True)
    last_error = models.CharField(max_length=400, blank=True, editable=False)
    last_duration = models.FloatField(null=True, editable=False)
    certificate_expires_at = models.DateTimeField(null=True, editable=False)
    certificate_warned = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["name", "pk"]

    @property
    def is_heartbeat(self) -> bool:
        return self.kind == self.Kind.HEARTBEAT

    @property
    def runs(self) -> tuple[int, int]:
        """A heartbeat has its grace time instead."""
        return (1, 1) if self.is_heartbeat else (self.failures_to_alert, self.successes_to_recover)

    def clean(self) -> None:
        if self.is_heartbeat:
            return
        for name, validate in (("url", validate_target), ("expected_status", status_ranges)):
            try:
                validate(getattr(self, name))
            except ValidationError as error:
                raise ValidationError({name: error}) from None
        if self.keyword and self.method == "HEAD":
            raise ValidationError({"keyword": "The answer to a HEAD request has no text to search."})
