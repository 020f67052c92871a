import io
import json

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.core.management import call_command
from django.test import Client

from raah.errors import RaahError
from raah.projects.access import projects_of
from raah.projects.models import Project, Team, User
from tests.support.people import PASSWORD, make_user, sign_in, signed_in_as


@pytest.fixture
def raah(db, monkeypatch):
    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        call_command(*arguments, stdout=(out := io.StringIO()))
        return out.getvalue()

    return run


def test_project_create_prints_the_tag(raah, settings):
    tag = raah("project", "create", "Shop", "--domain", "Example.com", "--domain", "example.net")
    pid = Project.objects.get().public_id
    assert (
        tag
        == f'<script defer src="{settings.RAAH_URL}/script.js" data-pid="{pid}" data-domain="example.com,example.net"></script>\n'
    )
    assert raah("project", "list") == f"{pid}\tShop\texample.com,example.net\n"


def test_its_json_holds_a_key_to_that_project_alone(raah):
    first, second = (json.loads(raah("project", "create", name, "--domain", "example.com", "--json")) for name in "AB")
    api = Client(headers={"Authorization": f"Bearer {first['api_key']}"})
    assert api.patch(f"/api/v1/projects/{first['id']}/", {"name": "C"}, "application/json").status_code == 200
    assert api.get(f"/api/v1/projects/{second['id']}/").status_code == 404


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Shop", "--domain", "a b"], "not a host name"),
        (["Shop", "--domain", "example.com", "--timezone", "CEST"], "not a time zone"),
        (["Shop", "--domain", "example.com", "--team", "Nobody"], "No team is named"),
        ([" ", "--domain", "example.com"], "name"),
    ],
)
def test_a_bad_project_names_the_cause_and_leaves_nothing(raah, arguments, cause):
    with pytest.raises(RaahError, match=cause):
        raah("project", "create", *arguments)
    assert not Team.objects.exists()


def test_only_the_first_user_gets_the_earlier_projects(raah):
    raah("project", "create", "Shop", "--domain", "example.com")
    for email in "First@example.org", "second@example.org":
        raah("user", "create", email, "--password-stdin", stdin=f"{PASSWORD}\r\n")
    raah("user", "create", "third@example.org", "--admin")
    assert [projects_of(user).count() for user in User.objects.order_by("email")] == [1, 0, 1]
    assert raah("user", "list") == "first@example.org\nsecond@example.org\nthird@example.org\tadmin\n"
    assert sign_in(Client(), "first@example.org").status_code == 302


def test_a_user_with_no_password_gets_a_link_to_choose_one(raah, client):
    link = raah("user", "create", "ada@example.org").split()[-1]
    client.post(client.get(link).url, {"password1": PASSWORD, "password2": PASSWORD})
    assert signed_in_as(client) == "ada@example.org"


@pytest.mark.parametrize(
    ("action", "email", "password", "cause"),
    [
        ("create", "ADA@example.org", PASSWORD, "exists already"),
        ("create", "ada", PASSWORD, "valid email"),
        ("create", "new@example.org", "", "too short"),
        ("reset-password", "nobody@example.org", PASSWORD, "No user"),
    ],
)
def test_a_bad_user_names_the_cause(raah, action, email, password, cause):
    make_user(email="ada@example.org")
    with pytest.raises(RaahError, match=cause):
        raah("user", action, email, "--password-stdin", stdin=password)
    assert User.objects.count() == 1


def test_resetting_keeps_the_second_factor_unless_asked(raah):
    TOTP.activate(user := make_user(), generate_totp_secret())
    raah("user", "reset-password", user.email, "--password-stdin", stdin="a whole new phrase")
    assert sign_in(Client(), user.email, "a whole new phrase").url == "/account/two-factor/code/"
    raah("user", "reset-password", user.email, "--remove-two-factor")
    assert sign_in(Client(), user.email, "a whole new phrase").url == "/"
