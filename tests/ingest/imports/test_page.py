import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ingest.imports.models import Import
from ingest.imports.spool import work_folder
from raah.jobs import runner
from raah.projects.models import Role
from tests.support.exports import UMAMI_ROWS, run_import, umami_csv, umami_row
from tests.support.people import client_as
from tests.support.traffic import line, total

pytestmark = pytest.mark.usefixtures("store")


class Page:
    def __init__(self, project):
        self.client, self.url = client_as(project, Role.EDITOR), reverse("project_imports", args=[project.public_id])

    def post(self, data, **options):
        return self.client.post(self.url, data, follow=True, **options).text

    def upload(self, content, name="website_event.csv", **options):
        return self.post({"file": SimpleUploadedFile(name, content)}, **options)

    def after_jobs(self):
        runner.run_waiting()
        return self.client.get(self.url).text


@pytest.fixture
def page(project, settings, tmp_path):
    settings.RAAH_DATA_DIR = tmp_path
    yield Page(project)
    assert not list(work_folder().iterdir())


@pytest.fixture(autouse=True)
def open_store(store):
    """Before the data folder is swapped."""


@pytest.mark.parametrize(("export", "pageviews"), [("plausible_zip", 2030), ("umami_zip", 5)])
def test_upload_report_and_undo(project, page, request, export, pageviews):
    path = request.getfixturevalue(export)
    waiting = page.upload(path.read_bytes(), path.name)
    assert ("<progress" in waiting, "data-refresh" in waiting) == (True, True)
    done = page.after_jobs()
    assert ("Rows imported" in done, "data-refresh" in done) == (True, False)
    assert total(project, "pageviews") == pageviews

    page.upload(path.read_bytes(), "again.zip")
    assert "again.zip was imported on" in page.after_jobs()
    assert total(project, "pageviews") == pageviews

    page.post({"undo": Import.objects.get().pk})
    assert f"The import of {path.name} is undone." in page.after_jobs()
    assert total(project, "pageviews") == 0


@pytest.mark.parametrize("name", ["lines.ndjson", "website_event.csv"])
def test_event_lines_are_refused_and_not_kept(page, name):
    assert "holds event lines" in page.upload(json.dumps(line("10:00")).encode(), name)
    assert not Import.objects.exists()


def test_failures_name_the_file_the_line_and_the_reason(page):
    assert "website_event.csv, line 1: The header lacks browser" in page.upload(
        umami_csv(UMAMI_ROWS).replace("browser", "agent").encode()
    )
    page.upload(umami_csv([umami_row("03/10/2026 10:00:05")]).encode())
    assert "website_event.csv, line 2: “03/10/2026 10:00:05” may be" in page.after_jobs()
    assert not Import.objects.exists()


def test_a_file_past_the_limit_is_refused_unread(page):
    assert "The file is over 2 GB" in page.client.get(page.client.post(page.url, CONTENT_LENGTH=str(3 << 30)).url).text


def test_an_upload_needs_the_forms_token(page):
    page.client.handler.enforce_csrf_checks = True
    assert page.client.post(page.url, {"file": SimpleUploadedFile("a.csv", b"a")}).status_code == 403


def test_another_projects_import_cannot_be_undone(page, make_project, umami_zip):
    run_import(make_project(), umami_zip)
    assert page.client.post(page.url, {"undo": Import.objects.get().pk}).status_code == 404
