import re
from datetime import timedelta

import pytest
import time_machine
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client
from django.utils import timezone

from raah.projects.models import User
from raah.projects.recovery import reset_link
from tests.support.people import PASSWORD, client_of, copyable, make_user, sign_in, signed_in_as, totp_code

pytestmark = pytest.mark.django_db
NEW = "a whole new phrase"


def choose_password(client, link):
    return client.post(client.get(link).url, {"password1": NEW, "password2": NEW}, follow=True)


def test_a_mailed_link_leads_to_raah_whatever_the_host_header_says(client, settings, mailoutbox):
    settings.RAAH_EMAIL_URL, settings.RAAH_URL = "smtp://127.0.0.1", "https://raah.example.com"
    user = make_user()
    elsewhere = client_of(user)
    known = client.post("/account/reset/", {"email": user.email}, headers={"Host": "evil.example"})
    assert client.post("/account/reset/", {"email": "nobody@example.org"}).url == known.url
    [mail] = mailoutbox
    link = re.search(r"https://raah\.example\.com/\S+", mail.body)[0]
    choose_password(client, link)
    assert (signed_in_as(client), signed_in_as(elsewhere)) == (user.email, None)
    assert "does not work" in Client().get(link).text


def test_without_mail_the_page_says_what_to_do(client):
    assert "raah user reset-password" in client.get("/account/reset/").text


def test_a_link_lasts_a_day(client):
    link = reset_link(make_user())
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert "does not work" in client.get(link).text


def test_changing_the_password_needs_the_old_one():
    user = make_user()
    client, form = client_of(user), {"password1": NEW, "password2": NEW}
    assert client.post("/account/password/", form | {"oldpassword": "wrong"}).status_code == 200
    assert client.post("/account/password/", form | {"oldpassword": PASSWORD}).url == "/account/"
    assert sign_in(Client(), user.email, NEW).status_code == 302


def test_two_factor_sign_in_from_turning_it_on_to_turning_it_off():
    user = make_user()
    client = client_of(user)
    secret = copyable(client.post(client.get("/account/two-factor/on/").url, {"password": PASSWORD}, follow=True))
    recovery_codes = copyable(client.post("/account/two-factor/on/", {"code": totp_code(secret)}, follow=True)).split()
    assert len(recovery_codes) == 10

    for code, opens in [("", False), ("12345", False), (totp_code(secret), True), (recovery_codes[0], True)]:
        for attempt in opens, False:  # no code works twice
            fresh = Client()
            fresh.post(sign_in(fresh, user.email).url, {"code": code})
            assert bool(signed_in_as(fresh)) == attempt

    assert "Turn on" in client.post("/account/two-factor/off/", follow=True).text
    assert sign_in(Client(), user.email).url == "/"


def test_guessing_codes_is_stopped(client):
    user, secret = make_user(), generate_totp_secret()
    TOTP.activate(user, secret)
    page = sign_in(client, user.email).url
    for _ in range(5):
        client.post(page, {"code": "1"})
    assert "Too many" in client.post(page, {"code": totp_code(secret)}).text


def test_an_admin_lets_a_user_back_in(client):
    admin, user = client_of(make_user(is_admin=True)), make_user()
    TOTP.activate(user, generate_totp_secret())
    assert "Enter your code" in choose_password(client, copyable(admin.post("/users/", {"reset": user.pk}))).text
    assert signed_in_as(client) is None
    admin.post("/users/", {"remove_second_factor": user.pk})
    assert sign_in(Client(), user.email, NEW).url == "/"


def test_an_admin_promotes_and_deletes_others_but_not_themselves():
    me, user = make_user(is_admin=True), make_user()
    admin, theirs = client_of(me), client_of(user)
    assert theirs.post("/users/", {"promote": user.pk}).status_code == 403
    admin.post("/users/", {"promote": user.pk})
    assert theirs.get("/users/").status_code == 200
    assert {admin.post("/users/", {action: me.pk}).status_code for action in ("demote", "delete")} == {404}
    admin.post("/users/", {"delete": user.pk})
    assert (signed_in_as(theirs), list(User.objects.all())) == (None, [me])
