import hashlib
import secrets
from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models import Q

from raah.projects.privacy import Privacy


def new_public_id() -> str:
    return f"proj_{secrets.token_hex(8)}"


def new_token() -> str:
    return secrets.token_hex(20)


def digest_of(token: str) -> str:
    """Tokens are random and long, so a fast hash protects them as well as a slow one would."""
    return hashlib.sha256(token.encode()).hexdigest()


class Role(models.IntegerChoices):
    """Each role may do all that the smaller ones may."""

    VIEWER = 10
    EDITOR = 20
    OWNER = 30


class User(AbstractBaseUser):
    """An admin runs the installation, and counts as an owner of every team."""

    email = models.EmailField(unique=True)  # in lower case
    is_admin = models.BooleanField(default=False)

    USERNAME_FIELD = "email"
    objects = BaseUserManager["User"]()


class Team(models.Model):
    name = models.CharField(max_length=100)
    privacy_choices = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return self.name

    @property
    def privacy(self) -> Privacy:
        return Privacy.of(self.privacy_choices)


class Project(models.Model):
    """One site. Users know it by `public_id`; the event store keys its rows by the smaller `pk`."""

    public_id = models.CharField(max_length=32, unique=True, default=new_public_id, editable=False)
    team = models.ForeignKey(Team, on_delete=models.PROTECT, related_name="projects")
    name = models.CharField(max_length=100)
    timezone = models.CharField(max_length=64, default="UTC")
    # Hosts are kept in lower case and in ASCII (punycode).
    domains = models.JSONField(default=list)
    first_party_hosts = models.JSONField(default=list, blank=True)
    path_patterns = models.JSONField(default=list, blank=True)
    excluded_networks = models.JSONField(default=list, blank=True)
    excluded_hosts = models.JSONField(default=list, blank=True)
    excluded_paths = models.JSONField(default=list, blank=True)
    # Only the settings in which the project does not follow its team.
    privacy_choices = models.JSONField(default=dict, blank=True)
    # How long raw rows are kept; null keeps them for good.
    retention_days = models.PositiveIntegerField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()

    @property
    def privacy(self) -> Privacy:
        return Privacy.of(self.team.privacy_choices, self.privacy_choices)


class Membership(models.Model):
    """A role in every project of a team."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memberships")
    team = models.ForeignKey(Team, on_delete=models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "team"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"


class Guest(models.Model):
    """A role in one project, and no sight of its team."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="guests")
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="guests")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="one_guest")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


TEAM_OR_PROJECT = Q(team__isnull=True, project__isnull=False) | Q(team__isnull=False, project__isnull=True)


class Invitation(models.Model):
    """An offer of a role in a team or in one project, which whoever holds its link can take up once."""

    team = models.ForeignKey(Team, null=True, on_delete=models.CASCADE, related_name="invitations")
    project = models.ForeignKey(Project, null=True, on_delete=models.CASCADE, related_name="invitations")
    email = models.EmailField()
    role = models.PositiveSmallIntegerField(choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.CheckConstraint(condition=TEAM_OR_PROJECT, name="invitation_has_one_place")]

    def __str__(self) -> str:
        return self.email


class Scope(models.TextChoices):
    READ = "read"
    MANAGE = "manage"


class ApiKey(models.Model):
    """A key to one project, or to every project of a team."""

    team = models.ForeignKey(Team, null=True, on_delete=models.CASCADE, related_name="keys")
    project = models.ForeignKey(Project, null=True, on_delete=models.CASCADE, related_name="keys")
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.READ)
    digest = models.CharField(max_length=64, unique=True)
    hint = models.CharField(max_length=4)  # the key's last characters, to tell keys apart
    created_at = models.DateTimeField(auto_now_add=True)

    is_authenticated = True  # the key stands in for a user in the API

    class Meta:
        constraints = [models.CheckConstraint(condition=TEAM_OR_PROJECT, name="key_has_one_place")]

    def __str__(self) -> str:
        return self.name


class ShareLink(models.Model):
    """Shows a project's totals to whoever holds it. Deleting it revokes it."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="share_links")
    name = models.CharField(max_length=100)
    token = models.CharField(max_length=64, unique=True, default=new_token, editable=False)
    password = models.CharField(max_length=128, blank=True)  # hashed; empty if it needs none
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
