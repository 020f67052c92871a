from copy import deepcopy

import httpx
import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client

from raah.projects import people
from raah.projects.models import Role, User
from raah.settings import accounts
from tests.support.oidc import CLIENT_ID, CLIENT_SECRET, oidc_provider
from tests.support.people import client_of, make_user, sign_in, signed_in_as


@pytest.fixture
def provider(settings, db):
    with oidc_provider() as server:
        app = deepcopy(accounts._provider) | {"client_id": CLIENT_ID, "secret": CLIENT_SECRET}
        app["settings"]["server_url"] = settings.RAAH_OIDC_ISSUER = server.issuer
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        settings.RAAH_URL = "https://raah.example.com"
        server.claims = {"sub": "42", "email": "Ada@example.org", "email_verified": True}
        yield server


def through_provider(client, **form):
    started = client.post("/account/sso/", form, headers={"Host": "10.0.0.5:8000"})
    callback = httpx.get(started.url, trust_env=False).headers["Location"]
    assert callback.startswith("https://raah.example.com/account/oidc/callback/?")
    return client.get(callback, follow=True)


def test_an_account_is_found_by_its_verified_address_and_keeps_its_password(provider, client):
    make_user(email="ada@example.org")
    assert "Continue with single sign-on" in client.get("/account/login/").text
    assert through_provider(client, next="/teams/").request["PATH_INFO"] == "/teams/"
    assert signed_in_as(client) == "ada@example.org"
    assert sign_in(Client(), "ada@example.org").status_code == 302


def test_the_provider_cannot_sign_anyone_up(provider, client):
    make_user()
    assert "No account here is connected" in through_provider(client).text
    assert not User.objects.filter(email="ada@example.org").exists()


def test_an_address_that_the_provider_has_not_verified_opens_nothing(provider, client):
    make_user(email="ada@example.org")
    provider.claims["email_verified"] = False
    through_provider(client)
    assert signed_in_as(client) is None


def test_an_account_that_an_owner_made_under_anothers_address_does_not_catch_them(provider, client, team):
    people.invite(team, "ada@example.org", Role.VIEWER, make_user(team))
    people.accept_as_new_user(team.invitations.get(), "the owner knows this")
    through_provider(client)
    assert signed_in_as(client) is None


def test_an_invitation_can_be_accepted_through_the_provider(provider, client, team):
    link = people.invite(team, "new@example.org", Role.EDITOR, make_user(team))
    through_provider(client, invitation=link.split("/")[-2])
    assert signed_in_as(client) == "new@example.org"
    assert team.memberships.get(user__email="new@example.org").role == Role.EDITOR
    assert client.get(link).status_code == 404
    assert client.get("/account/two-factor/on/").status_code == 200

    through_provider(later := Client())
    assert signed_in_as(later) == "new@example.org"


def test_a_user_connects_and_disconnects_any_identity(provider):
    client = client_of(make_user(email="other@example.org"))
    assert "Disconnect" in through_provider(client, process="connect").text
    through_provider(fresh := Client())
    assert signed_in_as(fresh) == "other@example.org"

    client.post("/account/", {"disconnect": ""})
    through_provider(fresh := Client())
    assert signed_in_as(fresh) is None


def test_the_second_factor_is_still_asked_for(provider, client):
    TOTP.activate(make_user(email="ada@example.org"), generate_totp_secret())
    assert "Enter your code" in through_provider(client).text
    assert signed_in_as(client) is None


def test_a_token_for_another_client_is_refused(provider, client):
    make_user(email="ada@example.org")
    provider.claims["aud"] = "another"
    assert "did not complete" in through_provider(client).text
    assert signed_in_as(client) is None


def test_a_callback_that_this_browser_did_not_start_is_refused(provider, client):
    make_user(email="ada@example.org")
    callback = httpx.get(Client().post("/account/sso/").url, trust_env=False).headers["Location"]
    assert "did not complete" in client.get(callback, follow=True).text
    assert signed_in_as(client) is None


def test_a_provider_that_is_down_gives_a_message(provider, client):
    make_user()
    provider.shutdown()
    provider.server_close()
    assert "did not complete" in client.post("/account/sso/", follow=True).text


def test_without_a_provider_there_is_no_button(client, db):
    make_user()
    assert "Continue with" not in client.get("/account/login/").text
    assert client.post("/account/sso/").status_code == 404
