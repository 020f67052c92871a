import io

import pytest
from django.core.management import call_command

from raah.errors import RaahError
from raah.projects.keys import create_key
from tests.support.browser import Site
from tests.support.server import free_port

MAP = '{"version": 3, "sources": ["a.js"], "sourcesContent": ["a()"], "mappings": "AAAA"}'


@pytest.fixture
def dist(tmp_path):
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets/app.js.map").write_text(MAP)
    return tmp_path


@pytest.fixture(params=["local", "remote"])
def anywhere(request, monkeypatch):
    if request.param == "remote":
        monkeypatch.setenv("RAAH_URL", request.getfixturevalue("live_server").url)
        monkeypatch.setenv("RAAH_API_KEY", create_key(request.getfixturevalue("project")))


def run(project, *arguments):
    output = io.StringIO()
    call_command("sourcemaps", *map(str, arguments), "--project", project.public_id, stdout=output, stderr=output)
    return output.getvalue()


@pytest.mark.django_db(transaction=True)
def test_upload_list_and_delete_and_a_bad_map_loses_no_other(project, dist, anywhere):
    assert run(project, "upload", dist, "--release", "1.0") == "assets/app.js\nUploaded 1 source map for release 1.0.\n"
    (dist / "a.js.map").write_text("<html>")
    with pytest.raises(RaahError, match=r"a\.js\.map: A source map is JSON"):
        run(project, "upload", dist, "--release", "2.0")
    assert run(project, "list") == f"1.0\tassets/app.js\t{len(MAP)}\n2.0\tassets/app.js\t{len(MAP)}\n"
    assert run(project, "delete", "--release", "1.0") == "Deleted 1 source map of release 1.0.\n"
    assert project.source_maps.get().release == "2.0"


def test_each_mistake_is_named(project, dist, tmp_path_factory, monkeypatch):
    def refused(cause, *arguments):
        with pytest.raises(RaahError, match=cause):
            run(project, "upload", *arguments, "--release", "1.0")

    refused("no file or folder", dist / "missing")
    refused("holds no source map", tmp_path_factory.mktemp("empty"))
    (dist / "app.js.map").write_text("")
    refused("is empty", dist / "app.js.map")
    refused("both maps of app.js", dist / "app.js.map", dist / "assets")
    refused("needs an API key", dist, "--url", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("RAAH_API_KEY", "raah_key")
    monkeypatch.delenv("RAAH_URL", raising=False)
    refused("name its server", dist)
    refused("must look like", dist, "--url", "127.0.0.1")
    with Site() as other:
        url = other.url("", host="127.0.0.1")
        refused("status 404. Is it Raah", dist, "--url", url)
        other.add("*", "Too large", status=413)
        refused("A proxy", dist, "--url", url)
        other.add("*", '{"status": "ok"}')
        refused("Is it Raah", dist, "--url", url)
        other.add("*", status=308, headers={"Location": f"{url}/elsewhere"})
        refused("redirects to", dist, "--url", url)
    refused("cannot be reached", dist, "--url", url)
