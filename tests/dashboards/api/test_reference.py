import pytest
from drf_spectacular.validation import validate_schema

pytestmark = pytest.mark.django_db


def test_the_description_is_valid_and_lists_the_declared_metrics(client):
    schema = client.get("/api/openapi.json").json()
    validate_schema(schema)
    assert {"/api/v1/query", "/api/v1/funnel", "/api/v1/projects/{project_id}/goals/"} <= set(schema["paths"])
    assert {"project", "from", "to", "metrics"} == set(schema["components"]["schemas"]["QueryBody"]["required"])
    assert "lcp_p75" in schema["components"]["schemas"]["MetricsEnum"]["enum"]


def test_an_unknown_address_answers_in_its_own_kind(client):
    api, page = client.post("/api/v1/querry"), client.get("/nothing/")
    assert (api.status_code, api.json()["error"]) == (404, "not_found")
    assert (page.status_code, "There is no such page" in page.text) == (404, True)
