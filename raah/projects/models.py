import secrets
from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


def new_public_id() -> str:
    return f"proj_{secrets.token_hex(8)}"


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    is_admin = models.BooleanField(default=False)

    USERNAME_FIELD = "email"
    objects = BaseUserManager["User"]()


class Team(models.Model):
    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.name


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
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()
