import pytest

from raah.projects.models import Project, Team
from tests.support.people import key_client

JSON = {"content_type": "application/json"}
URL = "/api/v1/projects/"


def test_a_teams_key_creates_lists_changes_and_deletes(team, make_project):
    make_project(team=Team.objects.create(name="Other"))
    api = key_client(team)
    made = api.post(URL, {"name": "Shop", "domains": ["HTTPS://Shop.example/"], "timezone": "europe/berlin"}, **JSON)
    shop = made.json()
    assert (made.status_code, shop["domains"], shop["timezone"]) == (201, ["shop.example"], "Europe/Berlin")
    assert shop["id"] in shop["tag"]
    assert api.get(URL).json() == {"results": [shop]}

    url = f"{URL}{shop['id']}/"
    assert api.patch(url, {"excluded_paths": ["admin/*"]}, **JSON).json() == shop | {"excluded_paths": ["/admin/*"]}
    assert "?name=" in api.delete(url).json()["detail"]
    assert api.delete(f"{url}?name=Shop").status_code == 204
    assert api.get(url).status_code == 404


def test_privacy_is_changed_one_setting_at_a_time(project):
    api, url = key_client(project), f"{URL}{project.public_id}/"
    api.patch(url, {"privacy": {"city": False, "isp": False}}, **JSON)
    privacy = api.patch(url, {"privacy": {"isp": None}}, **JSON).json()["privacy"]
    assert (privacy["city"], privacy["isp"], Project.objects.get().privacy_choices) == (False, True, {"city": False})


def test_a_projects_key_reaches_that_project_alone(project, make_project):
    api, other = key_client(project), make_project()
    assert [row["id"] for row in api.get(URL).json()["results"]] == [project.public_id]
    assert api.patch(f"{URL}{other.public_id}/", {"name": "Mine"}, **JSON).status_code == 404
    assert api.post(URL, {"name": "More", "domains": ["example.net"]}, **JSON).status_code == 403


def test_a_read_key_changes_nothing(project):
    api, url = key_client(project.team, "read"), f"{URL}{project.public_id}/"
    answers = [api.post(URL, {}, **JSON), api.patch(url, {"name": "X"}, **JSON), api.delete(f"{url}?name=Example")]
    assert [(answer.status_code, answer.json()["error"]) for answer in answers] == [(403, "forbidden")] * 3


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"domains": []}, "domains: Give at least one"),
        ({"domains": "example.com"}, "domains: Expected a list"),
        ({"domains": [None]}, "domains.0:"),
        ({"excluded_networks": ["home"]}, "excluded_networks: “home”"),
        ({"timezone": "../etc"}, "timezone:"),
        ({"privacy": {"cities": False}}, "no setting 'cities'"),
        ({"name": "\ud83d"}, "name:"),
        ([], "Expected a dictionary"),
    ],
)
def test_bad_fields_are_named(project, body, cause):
    answer = key_client(project).patch(f"{URL}{project.public_id}/", body, **JSON)
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]
