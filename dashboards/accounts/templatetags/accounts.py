from django import template
from django.conf import settings

from raah.projects.models import User

register = template.Library()


@register.simple_tag
def oidc_name() -> str:
    """Empty unless single sign-on is set up."""
    return settings.RAAH_OIDC_NAME if settings.RAAH_OIDC_ISSUER else ""


@register.simple_tag
def has_users() -> bool:
    return User.objects.exists()


@register.filter
def lines(texts: list[str]) -> str:
    return "\n".join(texts)
