from contextlib import suppress
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ValidationError
from django.db import models

from raah.projects.models import Project
from raah.stats.query import Match

MAX_GOALS = 200
MAX_VALUE = 500


class ActionKind(models.TextChoices):
    PAGE = "page", "Page visit"
    EVENT = "event", "Custom event"


def action_match(kind: str, value: str) -> Match:
    wildcard = kind == ActionKind.PAGE and "*" in value
    return Match(str(kind), "matches" if wildcard else "is", (value,))


def clean_action(kind: str, value: str) -> str:
    """Spells a page as it is stored, since people paste whole addresses."""
    if kind != ActionKind.PAGE or not value:
        return value
    try:
        url = urlsplit(value)
    except ValueError:
        raise ValidationError({"value": "This is neither a path nor an address."}) from None
    path = url.path if url.path.startswith(("/", "*")) else f"/{url.path}"
    page = path.rstrip("/") or "/"
    if url.fragment.startswith(("/", "!")):
        page += f"#{url.fragment}"
    with suppress(UnicodeDecodeError):
        page = unquote(page, errors="strict").replace("\0", "")
    if len(page) > MAX_VALUE:
        raise ValidationError({"value": f"A path has at most {MAX_VALUE} characters."})
    return page


def check_room_for_goal(project: Project) -> None:
    if project.goals.count() >= MAX_GOALS:
        raise ValidationError(f"A site can have at most {MAX_GOALS} goals.")


class Goal(models.Model):
    """An action that counts as a conversion. It applies to past traffic too."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="goals")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=ActionKind, default=ActionKind.EVENT)
    value = models.CharField(
        max_length=MAX_VALUE, help_text="An event’s name, or a page’s path, in which * is a wildcard."
    )

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def match(self) -> Match:
        return action_match(self.kind, self.value)


class Funnel(models.Model):
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="funnels")
    name = models.CharField(max_length=100)
    steps = models.JSONField()  # filters, as the API spells them

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name
