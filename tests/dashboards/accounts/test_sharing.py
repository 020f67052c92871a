from django.test import Client

from raah.projects.models import Role
from tests.support.people import client_as, client_of, copyable, make_user


def make_link(project, password=""):
    form = {"create": "", "name": "Board", "password": password}
    return copyable(client_as(project.team).post(f"/p/{project.public_id}/settings/sharing/", form, follow=True))


def test_a_link_opens_one_project_until_it_is_revoked(client, project, make_project):
    link, overview = make_link(project), f"/p/{project.public_id}/"
    assert client.get(f"{link}?period=7d").url == f"{overview}?period=7d"
    assert client.get(overview).wsgi_request.access.is_shared
    assert client.get(f"/p/{make_project().public_id}/").status_code == 302
    assert client.post(overview).status_code == 302

    client_as(project.team).post(f"{overview}settings/sharing/", {"revoke": project.share_links.get().pk})
    make_link(project)
    assert (client.get(overview).status_code, client.get(link).status_code) == (302, 404)


def test_a_password_is_hashed_and_needed(client, project):
    link, overview = make_link(project, "open sesame"), f"/p/{project.public_id}/"
    assert "sesame" not in project.share_links.get().password
    assert project.name not in client.get(link).text
    assert "is wrong" in client.post(link, {"password": "open"}).text
    assert client.get(overview).status_code == 302
    assert client.post(link, {"password": "open sesame"}, follow=True).request["PATH_INFO"] == overview


def test_guessing_the_password_is_stopped(project):
    link, guesser = make_link(project, "open sesame"), Client(REMOTE_ADDR="203.0.113.7")
    for number in range(10):
        guesser.post(link, {"password": number})
    assert "Too many" in guesser.post(link, {"password": "open sesame"}).text
    assert Client(REMOTE_ADDR="203.0.113.8").post(link, {"password": "open sesame"}).status_code == 302


def test_a_link_takes_nothing_from_a_member_and_works_for_an_outsider(project):
    link = make_link(project)
    assert client_as(project.team, Role.EDITOR).get(link, follow=True).wsgi_request.access.can_edit
    assert client_of(make_user()).get(link, follow=True).wsgi_request.access.is_shared
