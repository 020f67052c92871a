import pytest

from alerts.models import Channel, Monitor
from tests.support.people import key_client

HOOK = "http://hooks.test/services/SECRET"


@pytest.fixture
def api(project, django_capture_on_commit_callbacks):
    own = key_client(project)

    def call(method, path, client=own, place=project, **body):
        with django_capture_on_commit_callbacks(execute=True):
            return getattr(client, method)(
                f"/api/v1/projects/{place.public_id}/{path}/", body, content_type="application/json"
            )

    return call


def test_secrets_are_shown_once_and_survive_an_edit(api):
    made = api("post", "channels", name="Hook", kind="webhook", url=HOOK).json()
    assert made["secret"].startswith("whsec_")
    api("post", "channels", name="Bot", kind="telegram", token="1:SECRET", recipient="1")
    monitor = api("post", "monitors", name="API", url="http://u:SECRET@a.test/", headers={"X-Key": "SECRET"}).json()
    answers = [
        api("patch", f"channels/{made['id']}", name="New", url=made["url"]),
        api("patch", f"monitors/{monitor['id']}", url=monitor["url"]),
    ]
    for answer in (*answers, api("get", "channels"), api("get", "monitors")):
        assert (answer.status_code, "SECRET" in answer.text, "whsec_" in answer.text) == (200, False, False)
    assert Channel.objects.values_list("name", "url", "secret").get(kind="webhook") == ("New", HOOK, made["secret"])
    assert Monitor.objects.values_list("url", "headers").get() == ("http://u:SECRET@a.test/", {"X-Key": "SECRET"})


def test_a_stored_secret_cannot_be_sent_to_another_host(api):
    bot = api("post", "channels", name="Bot", kind="telegram", token="1:SECRET", recipient="1").json()
    monitor = api("post", "monitors", name="API", url="http://a.test/", headers={"X-Key": "SECRET"}).json()
    for path in (f"channels/{bot['id']}", f"monitors/{monitor['id']}"):
        assert "give this again" in api("patch", path, url="http://other.test/").json()["detail"]
    assert api("patch", f"monitors/{monitor['id']}", url="http://a.test/health").status_code == 200


def test_a_teams_channel_serves_all_its_projects_but_only_the_team_changes_it(api, team, make_project):
    other, teams_key = make_project(), key_client(team)
    shared = api("post", "channels", teams_key, other, name="All", url=HOOK, shared=True).json()["id"]
    private = api("post", "channels", teams_key, other, name="Theirs", url=HOOK).json()["id"]
    assert [one["id"] for one in api("get", "channels").json()["results"]] == [shared]
    assert [api("post", "monitors", name="m", url=HOOK, channels=[pk]).status_code for pk in (shared, private)] == [
        201,
        400,
    ]
    refused = [
        api("patch", f"channels/{shared}", url="http://mine.test/"),
        api("delete", f"channels/{shared}"),
        api("post", "channels", name="n", url=HOOK, shared=True),
    ]
    assert [answer.status_code for answer in refused] == [403] * 3
    assert api("delete", f"channels/{shared}", teams_key).status_code == 204


@pytest.mark.parametrize(
    ("collection", "body", "cause"),
    [
        ("alerts", {"metric": "speed", "above": 1}, "speed"),
        ("alerts", {"metric": "errors"}, "above: Give a limit"),
        ("alerts", {"metric": "errors", "above": "NaN"}, "above"),
        ("alerts", {"metric": "errors", "above": 1, "below": 5}, "Every value"),
        ("alerts", {"metric": "errors", "above": 1, "filters": [["endpoint", "is", ["x"]]]}, "no dimension endpoint"),
        ("alerts", {"metric": "errors", "above": 1, "filters": {"page": 1}}, "filters must be a list"),
        ("alerts", {"metric": "revenue", "below": 1}, "currency"),
        ("alerts", {"kind": "change", "metric": "visits", "below": -30}, "percentage"),
        ("alerts", {"kind": "silence", "metric": "lcp_p75"}, "Only a count"),
        ("alerts", {"metric": "errors", "above": 1, "channels": [10**30]}, "channels"),
        ("monitors", {}, "url: The address must"),
        ("monitors", {"url": "http://127.0.0.2/"}, "RAAH_ALLOW_PRIVATE_TARGETS"),
        ("monitors", {"url": "http://a]b/"}, "url"),
        ("monitors", {"url": HOOK, "interval_seconds": 4}, "interval_seconds"),
        ("monitors", {"url": HOOK, "expected_status": "299-200"}, "ranges"),
        ("monitors", {"url": HOOK, "headers": {"X": "a\r\nY: b"}}, "cannot be sent"),
        ("monitors", {"url": HOOK, "headers": []}, "headers"),
        ("channels", {"kind": "pigeon"}, "pigeon"),
        ("status-pages", {"slug": "a b", "title": "t"}, "slug"),
        ("status-pages", {"slug": "a", "title": "t", "domain": "localhost"}, "full domain"),
        ("status-pages", {"slug": "a", "title": "t", "website": "javascript:alert(1)"}, "website"),
        (
            "maintenance",
            {"title": "t", "starts_at": "2027-01-02T10:00Z", "ends_at": "2027-01-02T09:00Z"},
            "after the start",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(api, collection, body, cause):
    answer = api("post", collection, name="n", **body)
    assert (answer.status_code, answer.json()["error"]) == (400, "invalid")
    assert cause in answer.json()["detail"]


def test_a_status_page_shows_each_change_at_once(api, client):
    def names():
        return [part["name"] for part in client.get("/status/acme/api/v2/summary.json").json()["components"]]

    one, two = (api("post", "monitors", name=name, url=HOOK).json()["id"] for name in "AB")
    rule = api("post", "alerts", name="C", metric="lcp_p75", above=4000).json()
    page = api("post", "status-pages", slug="Acme", title="Acme", monitors=[two, one], alerts=[rule["id"]]).json()
    assert (rule["state"], page["monitors"], names()) == ("no_data", [two, one], ["B", "A", "C"])
    assert "taken" in api("post", "status-pages", slug="ACME", title="Again").json()["detail"]
    api("patch", f"status-pages/{page['id']}", monitors=[one])
    api("patch", f"monitors/{one}", name="D")
    assert names() == ["D", "C"]
    api("delete", f"alerts/{rule['id']}")
    assert names() == ["D"]
    api("delete", f"status-pages/{page['id']}")
    assert client.get("/status/acme/").status_code == 404


def test_only_a_key_that_manages_learns_a_heartbeats_address(api, project, client):
    address = api("post", "monitors", name="Backup", kind="heartbeat").json()["heartbeat_url"]
    client.get(address.removeprefix("http://127.0.0.1:8000") + "/1")
    (shown,) = api("get", "monitors", key_client(project, "read")).json()["results"]
    assert (shown["state"], shown["heartbeat_url"]) == ("down", None)
    assert [one["monitor"] for one in api("get", "incidents").json()["results"]] == [shown["id"]]
