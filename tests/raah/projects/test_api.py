import pytest
from django.test import Client
from django.urls import path
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.response import Response

from raah.projects.api import ProjectViewSet, collection_urls, project_for
from raah.projects.models import ShareLink, Team
from tests.support.people import client_as, key_client

JSON = {"content_type": "application/json"}


class LinkSerializer(serializers.ModelSerializer):
    class Meta:
        model = ShareLink
        fields = ["id", "name"]


class Links(ProjectViewSet):
    queryset = ShareLink.objects.all()
    serializer_class = LinkSerializer


@api_view(["POST"])
def city(request):
    return Response(project_for(request, request.data["project"]).privacy.city)


urlpatterns = [*collection_urls("links", Links), path("city", city)]


@pytest.fixture(autouse=True)
def _these_urls(settings):
    settings.ROOT_URLCONF = type("Urls", (), {"urlpatterns": urlpatterns})


@pytest.fixture
def url(project):
    return f"/api/v1/projects/{project.public_id}/links/"


def error_of(response):
    assert response.json().keys() == {"error", "detail"}
    return response.status_code, response.json()["error"]


def test_a_collection_holds_only_its_projects_rows(project, make_project, url):
    api, foreign = key_client(project.team), make_project().share_links.create(name="Theirs")
    made = api.post(url, {"name": "A"}, **JSON)
    assert (made.status_code, api.get(url).json()) == (201, {"results": [made.json()]})
    assert api.patch(f"{url}{made.json()['id']}/", {"name": "B"}, **JSON).json()["name"] == "B"
    assert api.delete(f"{url}{made.json()['id']}/").status_code == 204
    for missing in foreign.pk, "x":
        assert error_of(api.delete(f"{url}{missing}/")) == (404, "not_found")


def test_who_is_refused(project, make_project, url):
    assert error_of(Client().get(url)) == (401, "missing_key")
    assert Client().get(url)["WWW-Authenticate"] == "Bearer"
    assert error_of(client_as(project.team).get(url)) == (401, "missing_key")
    assert error_of(Client().get(url, headers={"Authorization": "Bearer é"})) == (401, "invalid_key")
    assert error_of(key_client(make_project()).get(url)) == (404, "unknown_project")
    assert error_of(key_client(Team.objects.create(name="Other")).get(url)) == (404, "unknown_project")
    assert error_of(key_client(project, "read").post(url, {"name": "A"}, **JSON)) == (403, "forbidden")
    assert key_client(project, "read").get(url).status_code == 200


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{", (400, "invalid_body")),
        (b"\xff", (400, "invalid_body")),
        ("[" * 100_000, (400, "invalid_body")),
        ("{}", (400, "invalid")),
        (" " * 3_000_000, (413, "too_large")),
    ],
    ids=["cut off", "not text", "deep", "incomplete", "huge"],
)
def test_a_bad_body_gets_the_one_shape_of_error(project, url, body, expected):
    assert error_of(key_client(project).post(url, body, **JSON)) == expected


def test_a_wrong_method_and_a_fault_get_it_too(project, url):
    api = key_client(project)
    api.raise_request_exception = False
    assert error_of(api.put(url)) == (405, "method_not_allowed")
    assert error_of(api.post("/city", {}, **JSON)) == (500, "server_error")


@pytest.mark.parametrize("named", [None, 7, ["x"], "\0", "\ud83d"], ids=ascii)
def test_any_value_may_name_the_project(project, named):
    for place in project, project.team:
        assert error_of(key_client(place).post("/city", {"project": named}, **JSON)) == (404, "unknown_project")


def test_a_projects_key_costs_one_query(project, django_assert_num_queries):
    api = key_client(project)
    with django_assert_num_queries(1):
        assert api.post("/city", {"project": project.public_id}, **JSON).json() is True
