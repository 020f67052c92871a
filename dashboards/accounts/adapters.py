"""Where Raah's sign-in differs from django-allauth's defaults."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from dashboards.accounts import throttle
from dashboards.accounts.mail import try_to_mail
from raah.projects.models import User


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "The address or the password is wrong.",
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_client_ip(self, request: HttpRequest) -> str:
        return throttle.sender_of(request)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        email = credentials.get("email", "").lower()
        return f"login:{throttle.known_browser(request, email)}:{email}"

    def post_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse:
        response: HttpResponse = super().post_login(request, user, **options)
        throttle.remember_browser(response, user.email)
        return response

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def is_reauthentication_required(self, *, app: str, **options: Any) -> bool:
        # Someone who only uses single sign-on has nothing to be asked for.
        methods = self.get_reauthentication_methods(self.request.user)
        return bool(methods and super().is_reauthentication_required(app=app, **options))

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        try_to_mail(user.email, "Choose a new password for Raah", "accounts/reset_mail.txt", context)
