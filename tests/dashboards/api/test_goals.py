from tests.support.people import key_client


def test_goals_are_created_listed_changed_and_deleted(project, make_project):
    client, url = key_client(project), f"/api/v1/projects/{project.public_id}/goals/"
    made = client.post(
        url, {"name": "Read", "kind": "page", "value": "https://example.com/a%2520b/*/"}, "application/json"
    )
    assert (made.status_code, made.json()["filter"]) == (201, ["page", "matches", ["/a%20b/*"]])
    item = f"{url}{made.json()['id']}/"
    assert client.patch(item, {"name": "Reader"}, "application/json").json() == made.json() | {"name": "Reader"}
    assert [goal["name"] for goal in client.get(url).json()["results"]] == ["Reader"]
    assert "kind" in client.post(url, {"name": "A", "kind": "click", "value": "x"}, "application/json").json()["detail"]
    assert key_client(project, "read").delete(item).status_code == 403
    assert key_client(make_project()).get(item).status_code == 404
    assert client.delete(item).status_code == 204


def test_a_path_that_its_slash_makes_too_long_is_refused(project):
    goal = {"name": "Long", "kind": "page", "value": "0" * 500}
    reply = key_client(project).post(f"/api/v1/projects/{project.public_id}/goals/", goal, "application/json")
    assert (reply.status_code, "at most 500" in reply.json()["detail"]) == (400, True)
