import pytest
from drf_spectacular.validation import validate_schema
from jsonschema import Draft202012Validator

from dashboards.api.query import EXAMPLE
from tests.support.people import key_client

pytestmark = pytest.mark.django_db


def test_the_description_is_valid_and_lists_the_declared_metrics(client):
    schema = client.get("/api/openapi.json").json()
    validate_schema(schema)
    assert {"/api/v1/query", "/api/v1/funnel", "/api/v1/projects/{project_id}/goals/"} <= set(schema["paths"])
    assert {"project", "from", "to", "metrics"} == set(schema["components"]["schemas"]["QueryBodyRequest"]["required"])
    assert "lcp_p75" in schema["components"]["schemas"]["MetricsEnum"]["enum"]


def test_the_description_fits_what_is_taken_and_answered(client, project):
    schema, api = client.get("/api/openapi.json").json(), key_client(project)

    def fits(value, name):
        return Draft202012Validator(schema | {"$ref": f"#/components/schemas/{name}"}).is_valid(value)

    assert fits(EXAMPLE | {"filters": [["did", ["prop:plan", "is", ["Pro", None]]]]}, "QueryBodyRequest")
    for wrong in ({"filters": [["device", "equals", ["Mobile"]]]}, {"filtres": []}, {"order_by": [["visitors"]]}):
        assert not fits(EXAMPLE | wrong, "QueryBodyRequest")
    channels = f"/api/v1/projects/{project.public_id}/channels/"
    assert fits(api.post(channels, {}, "application/json").json(), "Error")
    project.channels.create(name="Chat", kind="slack")
    assert fits(api.get(channels).json()["results"][0], "Channel")
    assert all("4XX" in one["responses"] for path in schema["paths"].values() for one in path.values())


def test_an_unknown_address_answers_in_its_own_kind(client):
    api, page = client.post("/api/v1/querry"), client.get("/nothing/")
    assert (api.status_code, api.json()["error"]) == (404, "not_found")
    assert (page.status_code, "There is no such page" in page.text) == (404, True)
