from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from raah.celery import every
from raah.projects import cache
from raah.projects.models import Invitation


@every(600)
def forget_expired() -> None:
    cache.forget_expired()
    SessionStore.clear_expired()
    Invitation.objects.filter(expires_at__lt=timezone.now()).delete()
