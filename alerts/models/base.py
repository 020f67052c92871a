from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import connection, models
from django.utils import timezone

from raah import outbound
from raah.projects.models import Project


def between(low: float, high: float) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def validate_target(url: str) -> None:
    try:
        outbound.parse(url)
    except outbound.Refused as error:
        raise ValidationError(f"{error}.") from None


class Configured(models.Model):
    """A row whose editable fields belong to users, and whose others belong to the jobs."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **options: Any) -> None:
        """Unless told otherwise it leaves the jobs' fields alone: they may have changed since the row was read."""
        if not self._state.adding and "update_fields" not in options:
            fields = self._meta.concrete_fields
            options["update_fields"] = [field.name for field in fields if field.editable and not field.primary_key]
        super().save(*args, **options)

    @classmethod
    def save_many(cls, rows: Sequence["Configured"], names: Sequence[str]) -> None:
        """As bulk_update, which spends some 30 times as long on building its CASE expressions."""
        fields = [field for field in cls._meta.concrete_fields if field.name in names]
        columns = ", ".join(f'"{field.column}" = %s' for field in fields)
        with connection.cursor() as cursor:
            cursor.executemany(
                f'UPDATE "{cls._meta.db_table}" SET {columns} WHERE id = %s',
                [
                    [*(field.get_db_prep_save(getattr(row, field.attname), cursor.db) for field in fields), row.pk]
                    for row in rows
                ],
            )


class Health(models.TextChoices):
    GOOD = "good"
    BAD = "bad"
    MAINTENANCE = "maintenance"


class BaseWatch(Configured):
    """What rules and monitors share: whom they tell, and where they stand."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="%(class)ss")
    name = models.CharField(max_length=100)
    channels = models.ManyToManyField("alerts.Channel", blank=True, related_name="%(class)ss")
    paused = models.BooleanField(default=False)
    muted_until = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=10, editable=False)
    failing_since = models.DateTimeField(null=True, editable=False)
    # How many results in a row have spoken against the present state.
    streak = models.PositiveIntegerField(default=0, editable=False)
    checked_at = models.DateTimeField(null=True, editable=False)
    # The newest stretch of one health, which becomes a Span when it ends.
    health = models.CharField(max_length=12, choices=Health, blank=True, editable=False)
    health_from = models.DateTimeField(null=True, editable=False)
    health_until = models.DateTimeField(null=True, editable=False)

    PROGRESS = ("state", "failing_since", "streak", "checked_at", "health", "health_from", "health_until")

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def is_muted(self) -> bool:
        return self.muted_until is not None and self.muted_until > timezone.now()

    @property
    def runs(self) -> tuple[int, int]:
        """How many results in a row it takes to fail, and to recover."""
        raise NotImplementedError

    def advance(self, bad: bool | None, at: datetime) -> bool:
        """Counts one result, and says whether it completed a run. None, for no result, only breaks the run."""
        failing = self.failing_since is not None
        self.streak = 0 if bad in (None, failing) else self.streak + 1
        if self.streak < self.runs[failing]:
            return False
        self.streak, self.failing_since = 0, None if failing else at
        return True
