"""Which parts this installation is made of, and the names that tell it from others."""

from datetime import timedelta
from functools import cache
from hashlib import sha256

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from raah.models import Installation, Process
from raah.settings.secret import stored_secret

SERVER_SETTINGS = ("RAAH_CLICKHOUSE_URL", "RAAH_REDIS_URL", "RAAH_DATABASE_URL")
PRESUMED_GONE = timedelta(seconds=15)


def embedded_parts() -> list[str]:
    """The settings that name no server."""
    return [name for name in SERVER_SETTINGS if not getattr(settings, name)]


def is_scaled_out() -> bool:
    """Only then can several processes serve it. Otherwise the one that holds the data folder does all the work."""
    return not embedded_parts()


def record() -> Installation:
    return Installation.objects.get_or_create(pk=1)[0]


@cache
def folder_name() -> str:
    """The same for all processes that share a data folder, wherever they mount it."""
    return sha256(stored_secret(settings.RAAH_DATA_DIR / "identity.txt").encode()).hexdigest()[:16]


def live_processes() -> QuerySet[Process]:
    return Process.objects.filter(seen_at__gte=timezone.now() - PRESUMED_GONE).order_by("role", "started_at")
