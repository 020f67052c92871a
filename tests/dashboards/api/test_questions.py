import pytest

from raah.store.models import StoredDay
from tests.support.pages import ON_DAY
from tests.support.people import key_client
from tests.support.traffic import DAY, IPHONE, line, load

pytestmark = pytest.mark.usefixtures("store")


@pytest.fixture
def ask(project):
    client = key_client(project, "read")
    return lambda endpoint, **fields: client.post(
        f"/api/v1/{endpoint}", {"project": project.public_id, **ON_DAY, **fields}, "application/json"
    )


def test_a_query_and_a_funnel(project, ask):
    load(
        project,
        [line("10:00", "/a"), line("10:01", "/b"), line("10:00", "/a", agent=IPHONE), line("10:00", "/c", who=1)],
    )
    paged = {"order_by": [["page", "desc"]], "limit": 1, "offset": 1, "filters": [["device", "is", ["Desktop"]]]}
    assert ask("query", metrics=["visits", "lcp_p75"], dimensions=["page"], **paged).json() == {
        "rows": [{"page": "/b", "visits": 1, "lcp_p75": None}]
    }
    steps = [["page", "is", ["/a"]], ["page", "is", ["/b"]]]
    assert ask("funnel", steps=steps).json() == {"rows": [{"visits": [2, 1]}]}
    StoredDay.objects.filter(project=project).update(sealed=True)
    assert ask("query", metrics=["visits"]).json()["omitted_days"] == [DAY.isoformat()]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"metrics": None}, "metrics is required"),
        ({"metrics": "visits"}, "metrics must be a list"),
        ({"metrics": [["visits"]]}, "list of names"),
        ({"metrics": ["visitz"]}, "visitz"),
        ({"dimensions": ["prop:\ud83d"]}, "dimensions"),
        ({"filter": []}, "Did you mean filters?"),
        ({"from": 3}, "from must be text"),
        ({"to": "2026-03-01"}, "to must not come before"),
        ({"limit": True}, "limit must be a whole number"),
        ({"limit": 10_001}, "limit must be from"),
        ({"order_by": ["visits"]}, "list of pairs"),
        ({"project": ["a"]}, "project must be text"),
    ],
)
def test_a_bad_question_names_its_fault(ask, fields, cause):
    response = ask("query", **{"metrics": ["visits"]} | fields)
    assert (response.status_code, response.json()["error"]) == (400, "invalid_query")
    assert cause in response.json()["detail"]


@pytest.mark.parametrize("endpoint", ["query", "funnel"])
def test_only_the_project_s_key_is_answered(client, project, make_project, ask, endpoint):
    assert client.post(f"/api/v1/{endpoint}", {}, "application/json").status_code == 401
    assert ask(endpoint, project=make_project().public_id).status_code == 404
    for body in ("[]", "{", "null"):
        assert key_client(project).post(f"/api/v1/{endpoint}", body, "application/json").status_code == 400
