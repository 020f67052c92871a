import pytest
from django.test import Client

from raah.projects.access import role_in
from raah.projects.models import ApiKey, Role, Team
from tests.support.people import client_as, client_of, copyable, make_user


@pytest.fixture
def url(team):
    return f"/teams/{team.pk}/"


def test_an_owner_changes_and_removes_a_member(team, url):
    owner, user = client_as(team), make_user(team, Role.VIEWER)
    seat = user.memberships.get().pk
    owner.post(url, {"change": seat, "role": Role.EDITOR})
    assert role_in(user, team) == Role.EDITOR
    owner.post(url, {"remove": seat})
    assert role_in(user, team) is None


@pytest.mark.parametrize("action", ["change", "remove", "invite", "revoke"])
def test_an_editor_cannot_change_who_is_here(team, url, action):
    user = make_user(team, Role.EDITOR)
    form = {action: user.memberships.get().pk, "role": Role.OWNER, "email": "friend@example.org"}
    assert client_of(user).post(url, form).status_code == 403
    assert (role_in(user, team), team.invitations.count()) == (Role.EDITOR, 0)


def test_a_member_can_leave_but_not_make_another_leave(team, url):
    user, other = make_user(team, Role.VIEWER), make_user(team, Role.VIEWER)
    assert client_of(user).post(url, {"leave": other.memberships.get().pk}).status_code == 404
    client_of(user).post(url, {"leave": user.memberships.get().pk})
    assert (role_in(user, team), role_in(other, team)) == (None, Role.VIEWER)


@pytest.mark.parametrize("action", ["change", "remove", "leave"])
def test_the_last_owner_stays(team, url, action):
    user = make_user(team)
    assert "needs an owner" in client_of(user).post(url, {action: user.memberships.get().pk, "role": Role.VIEWER}).text
    assert role_in(user, team) == Role.OWNER


@pytest.mark.parametrize("action", ["change", "remove"])
def test_another_teams_rows_and_nonsense_are_not_found(team, url, action):
    seat = make_user(Team.objects.create(name="Other"), Role.VIEWER).memberships.get()
    for value in seat.pk, "", "x", 10**30:
        assert client_as(team).post(url, {action: value, "role": Role.OWNER}).status_code == 404


def test_a_guest_cannot_be_an_owner(project):
    owner, guest, url = (
        client_as(project.team),
        make_user(project, Role.EDITOR),
        f"/p/{project.public_id}/settings/people/",
    )
    owner.post(url, {"change": guest.guests.get().pk, "role": Role.OWNER})
    owner.post(url, {"invite": "", "email": "new@example.org", "role": Role.OWNER})
    assert (role_in(guest, project), project.invitations.count()) == (Role.EDITOR, 0)


def test_a_team_is_created_renamed_and_deleted_once_empty(project):
    owner = client_as(project.team)
    url = owner.post("/teams/", {"name": "Clients"}).url
    assert "Customers" in owner.post(f"{url}settings/", {"rename": "", "name": "Customers"}, follow=True).text
    owner.post(f"{url}settings/", {"delete": ""})
    owner.post(f"/teams/{project.team_id}/settings/", {"delete": ""})
    assert list(Team.objects.all()) == [project.team]


@pytest.mark.parametrize("page", ["/teams/{0.team_id}/keys/", "/p/{0.public_id}/settings/keys/"])
def test_a_key_is_shown_once_stored_hashed_and_revoked_at_once(project, page):
    owner, page = client_as(project.team), page.format(project)
    made = owner.post(page, {"create": "", "name": "CI", "scope": "read"})
    token = copyable(made)
    assert "no-store" in made["Cache-Control"]
    assert token not in owner.get(page).text + str(ApiKey.objects.values())
    api = Client(headers={"Authorization": f"Bearer {token}"})
    assert api.get(f"/api/v1/projects/{project.public_id}/").status_code == 200
    owner.post(page, {"revoke": ApiKey.objects.get().pk})
    assert api.get(f"/api/v1/projects/{project.public_id}/").status_code == 401
