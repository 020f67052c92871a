"""Users with a role, and their browsers."""

import html
import itertools
import re
import time

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.test import Client

from raah.projects.keys import create_key
from raah.projects.models import Role
from raah.projects.people import seats_in
from raah.projects.services import create_user

PASSWORD = "correct horse battery"
_numbers = itertools.count()


def make_user(place=None, role=Role.OWNER, email=None, is_admin=False):
    """A member of a team, a guest of a project, or with no place an outsider."""
    user = create_user(email or f"user{next(_numbers)}@example.org", PASSWORD, is_admin)
    user.memberships.all().delete()  # the first user was given every team
    if place:
        seats_in(place).model.objects.create(user=user, role=role, **{place._meta.model_name: place})
    return user


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def client_as(place, role=Role.OWNER):
    return client_of(make_user(place, role))


def key_client(place, scope="manage"):
    return Client(headers={"Authorization": f"Bearer {create_key(place, scope)}"})


def sign_in(client, email, password=PASSWORD, **extra):
    return client.post("/account/login/", {"login": email, "password": password}, **extra)


def signed_in_as(client):
    response = client.get("/account/")
    return response.wsgi_request.user.email if response.status_code == 200 else None


def copyable(response):
    """The first text that a page offers to copy."""
    return html.unescape(re.search(r'class="copyable"><pre[^>]*>(.*?)</pre>', response.text, re.DOTALL)[1])


def totp_code(secret):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30))
