"""The link that creates the first owner."""

from django.conf import settings
from django.urls import reverse
from django.utils.crypto import salted_hmac

from raah.projects.models import User


def owner_token() -> str | None:
    """Comes from the secret key, so all processes agree on it. It is spent once a user exists."""
    return None if User.objects.exists() else salted_hmac(__name__, "owner", algorithm="sha256").hexdigest()[:40]


def owner_link() -> str | None:
    token = owner_token()
    return settings.RAAH_URL + reverse("setup", args=[token]) if token else None
