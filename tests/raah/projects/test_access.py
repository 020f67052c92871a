import pytest
from django.contrib.auth.models import AnonymousUser

from raah.projects.access import Role, projects_of, role_in
from raah.projects.models import Team
from tests.support.people import client_as, make_user


def test_the_higher_of_a_members_and_a_guests_role_counts(project, make_project):
    user, sibling = make_user(project.team, Role.VIEWER), make_project()
    user.guests.create(project=project, role=Role.EDITOR)
    assert (role_in(user, project), role_in(user, sibling)) == (Role.EDITOR, Role.VIEWER)
    assert list(projects_of(user)) == [project, sibling]


def test_an_admin_owns_everything_and_others_nothing(project, make_project):
    other = make_project(team=Team.objects.create(name="Other"))
    admin, member = make_user(is_admin=True), make_user(project.team)
    assert (role_in(admin, other), role_in(admin, other.team), projects_of(admin).count()) == (
        Role.OWNER,
        Role.OWNER,
        2,
    )
    assert (role_in(member, other), role_in(member, other.team), list(projects_of(member))) == (None, None, [project])
    assert not projects_of(AnonymousUser())


@pytest.mark.parametrize("public_id", ["proj_none", "%00", "é"])
def test_a_project_that_does_not_exist_looks_like_anothers(client, team, public_id):
    assert client.get(f"/p/{public_id}/settings/").url.startswith("/account/login/?next=")
    assert client_as(team).get(f"/p/{public_id}/settings/").status_code == 404


def test_a_panel_whose_session_ended_reloads_its_page(client, project):
    response = client.get(f"/p/{project.public_id}/settings/", headers={"HX-Request": "true"})
    assert (response.status_code, response["HX-Refresh"]) == (401, "true")


def test_no_shared_cache_may_keep_a_page(project):
    assert "private" in client_as(project.team).get(f"/p/{project.public_id}/settings/")["Cache-Control"]
