"""Single sign-on. The provider says who someone is; only an account or an invitation lets them in."""

import logging
from typing import Any, NoReturn

from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from raah.errors import RaahError
from raah.projects import people
from raah.projects.models import User, digest_of

logger = logging.getLogger(__name__)

PROVIDER = "oidc"
FAILED = "Single sign-on did not complete. If this keeps happening, the server’s log has the cause."


class OidcAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        invitation = request.session.pop("invitation", "")
        if sociallogin.is_existing or sociallogin.state.get("process") == "connect":
            return
        user = _invited_user(request, invitation) or _user_by_address(sociallogin)
        if user is None:
            _refuse(
                request,
                "No account here is connected to that identity. Open your invitation, "
                "or sign in with your password and connect it on the Account page.",
            )
        sociallogin.connect(request, user)

    def on_authentication_error(self, request: HttpRequest, provider: Any, **details: Any) -> None:
        logger.warning("Single sign-on failed: %r", details.get("exception") or request.GET.get("error", "")[:100])
        _refuse(request, FAILED)

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    request.session["invitation"] = digest_of(request.POST.get("invitation", ""))
    return _ask_provider(views.login, request)


def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _ask_provider(views.callback, request, provider_id)


def _ask_provider(view: Any, request: HttpRequest, provider_id: str = PROVIDER) -> HttpResponse:
    try:
        response: HttpResponse = view(request, provider_id)
    except OSError as error:
        logger.warning("The single sign-on provider cannot be reached: %s", error)
        _refuse(request, FAILED)
    return response


def _invited_user(request: HttpRequest, digest: str) -> User | None:
    invitation = people.open_invitation(digest)
    try:
        return people.accept_as_new_user(invitation, password=None) if invitation else None
    except RaahError as error:
        _refuse(request, str(error))


def _user_by_address(sociallogin: SocialLogin) -> User | None:
    """Both sides must vouch for the address, or one could be claimed here or there to take over an account."""
    addresses = [address.email.lower() for address in sociallogin.email_addresses if address.verified]
    return User.objects.filter(
        pk__in=EmailAddress.objects.filter(email__in=addresses, verified=True).values("user")
    ).first()


def _refuse(request: HttpRequest, reason: str) -> NoReturn:
    messages.error(request, reason)
    raise ImmediateHttpResponse(redirect("account" if request.user.is_authenticated else "account_login"))
