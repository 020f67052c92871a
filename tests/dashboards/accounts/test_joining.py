from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from raah.projects import people
from raah.projects.access import projects_of, role_in
from raah.projects.models import Invitation, Role, User
from raah.projects.services import create_project
from raah.projects.setup import owner_link
from tests.support.people import PASSWORD, client_as, client_of, copyable, make_user, signed_in_as

pytestmark = pytest.mark.django_db
OWNER = {"email": "Ada@example.org", "password": PASSWORD}


def test_the_owners_link_works_once(client):
    link = owner_link()
    assert "no owner yet" in client.get("/", follow=True).text
    assert client.post(link, OWNER).url == "/new/"
    assert signed_in_as(client) == "ada@example.org"
    assert User.objects.get().is_admin
    assert owner_link() is None
    assert Client().post(link, OWNER | {"email": "second@example.org"}).status_code == 404
    assert User.objects.count() == 1


def test_a_wrong_link_or_a_weak_password_creates_nobody(client):
    assert client.post(f"/setup/{'0' * 40}/", OWNER).status_code == 404
    assert "too common" in client.post(owner_link(), OWNER | {"password": "password"}).text
    assert not User.objects.exists()


def test_earlier_projects_belong_to_the_first_owner(client):
    project = create_project("Early", ["example.com"])
    assert "Early" in client.post(owner_link(), OWNER, follow=True).text
    assert project.team.memberships.get().role == Role.OWNER


def invite(team, email="new@example.org", role=Role.EDITOR):
    return copyable(client_as(team).post(f"/teams/{team.pk}/", {"invite": "", "email": email, "role": role}))


def test_a_newcomer_joins_by_a_link_that_is_not_stored_and_works_once(client, team, mailoutbox):
    link = invite(team, "New@example.org")
    assert not mailoutbox
    assert link.split("/")[-2] not in str(Invitation.objects.values())
    client.post(link, {"password": PASSWORD})
    assert signed_in_as(client) == "new@example.org"
    assert role_in(User.objects.get(email="new@example.org"), team) == Role.EDITOR
    assert Client().get(link).status_code == 404


def test_the_link_is_mailed_too_where_mail_is_set_up(team, settings, mailoutbox):
    settings.RAAH_EMAIL_URL = "smtp://127.0.0.1"
    team.name = "A & <B>"
    team.save()
    link = invite(team)
    assert mailoutbox[0].to == ["new@example.org"]
    assert link in mailoutbox[0].body
    assert "A & <B>" in mailoutbox[0].body


def test_a_guest_sees_one_project_and_nothing_of_its_team(client, project, make_project):
    other = make_project(name="Another client")
    form = {"invite": "", "email": "client@example.org", "role": Role.VIEWER}
    link = copyable(client_as(project.team).post(f"/p/{project.public_id}/settings/people/", form))
    assert client.post(link, {"password": PASSWORD}).url == f"/p/{project.public_id}/"
    assert list(projects_of(User.objects.get(email="client@example.org"))) == [project]
    assert client.get(f"/p/{other.public_id}/").status_code == 404
    assert client.get(f"/teams/{project.team_id}/").status_code == 404
    assert client.post("/teams/", {"name": "Mine"}).status_code == 403
    for page in "/", "/teams/", f"/p/{project.public_id}/":
        assert "Another client" not in client.get(page).text
        assert project.team.name not in client.get(page).text


def test_an_invitation_never_opens_or_changes_an_existing_account(client, team):
    user = make_user(email="old@example.org")
    link = invite(team, user.email)
    assert client.post(link, {"password": "chosen by the sender"}).url.startswith("/account/login/")
    assert signed_in_as(client) is None
    assert "Sign out and go on" in client_of(make_user()).post(link).text
    assert role_in(user, team) is None
    client_of(user).post(link)
    assert role_in(user, team) == Role.EDITOR


def test_an_invitation_ends_by_age_revocation_replacement_or_its_senders_removal(client, team):
    first = invite(team)
    link = invite(team)
    assert (client.get(first).status_code, client.get(link).status_code) == (404, 200)
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert client.get(link).status_code == 404
    people.remove(team.memberships.get(user=team.invitations.get().invited_by))
    assert client.get(link).status_code == 404

    link = invite(team)
    client_as(team).post(f"/teams/{team.pk}/", {"revoke": team.invitations.get().pk})
    assert client.get(link).status_code == 404
