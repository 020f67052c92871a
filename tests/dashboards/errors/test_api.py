import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from raah.faults import maps
from tests.support.people import key_client

MAP = b'{"version": 3, "sources": ["a.js"], "mappings": "AAAA"}'


def address(project):
    return f"/api/v1/projects/{project.public_id}/sourcemaps/"


def upload(project, content=MAP, **fields):
    return key_client(project).post(
        address(project), {"release": "1.0", "map": SimpleUploadedFile("app.js.map", content)} | fields
    )


def test_a_map_is_uploaded_listed_and_deleted(project):
    client, made = key_client(project), upload(project)
    assert made.status_code == 201
    assert made.json().items() >= {"release": "1.0", "file": "app.js", "size": len(MAP), "has_sources": False}.items()
    assert upload(project, release="2.0", file="assets/main.js").json()["file"] == "assets/main.js"
    assert client.get(address(project), {"release": "1.0"}).json() == {"results": [made.json()]}
    assert client.get(address(project), {"release": "\0"}).json() == {"results": []}
    item = f"{address(project)}{made.json()['id']}/"
    assert client.patch(item).status_code == 405
    assert client.delete(item).status_code == 204
    assert project.source_maps.get().release == "2.0"


@pytest.mark.parametrize(
    ("fields", "status", "code", "cause"),
    [
        ({"content": MAP.replace(b"AAAA", b"ACAA")}, 400, "invalid_source_map", "source index 1"),
        ({"content": b""}, 400, "invalid", "empty"),
        ({"release": ""}, 400, "invalid", "release"),
        ({"file": "/"}, 400, "invalid", "file"),
        ({"map": "{}"}, 400, "invalid", "not a file"),
        ({"content": MAP + b" " * 1000}, 413, "too_large", "at most"),
        ({"content": b" " * 100_000}, 413, "too_large", "at most"),
    ],
)
def test_a_bad_upload_names_its_cause(project, monkeypatch, fields, status, code, cause):
    monkeypatch.setattr(maps, "MAX_BYTES", 1000)
    reply = upload(project, **fields)
    assert (reply.status_code, reply.json()["error"]) == (status, code)
    assert cause in reply.json()["detail"]
    assert not project.source_maps.exists()
