"""Whom a sign-in attempt counts against.

Attempts are limited per network address and per account. Either limit could lock out the rightful user, so a browser
that has signed in to an account before gets limits of its own for that account.
"""

import secrets

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from raah.addresses import format_address, proxies

COOKIE = "raah_browser"
COOKIE_SECONDS = 365 * 24 * 3600


def remember_browser(response: HttpResponseBase, email: str) -> None:
    response.set_signed_cookie(
        COOKIE,
        secrets.token_hex(16),
        salt=email,
        max_age=COOKIE_SECONDS,
        path="/account/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def known_browser(request: HttpRequest, email: str) -> str:
    """This browser's id if it has signed in to this account, else nothing."""
    return request.get_signed_cookie(COOKIE, "", salt=email.strip().lower(), max_age=COOKIE_SECONDS) or ""


def sender_of(request: HttpRequest) -> str:
    if browser := known_browser(request, request.POST.get("login", "")):
        return browser
    # A proxy that forwards no address stands for everyone. Then only the limit per account applies.
    return known_address(request) or secrets.token_hex(16)


def known_address(request: HttpRequest) -> str | None:
    address = proxies().client_address(request.META)
    return None if address in proxies().trusted else format_address(address)
