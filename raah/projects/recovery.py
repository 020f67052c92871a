"""Letting a user back in who has lost their password or their second factor."""

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.urls import reverse

from raah.projects.models import User


def reset_link(user: User) -> str:
    """Works once, within a day."""
    arguments = [user_pk_to_url_str(user), default_token_generator.make_token(user)]
    return settings.RAAH_URL + reverse("account_reset_password_from_key", args=arguments)


def remove_second_factor(user: User) -> None:
    Authenticator.objects.filter(user=user).delete()
