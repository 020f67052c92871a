import pytest

from ingest.imports.models import Import
from raah.errors import RaahError
from raah.store import summaries
from raah.store.connection import select
from raah.store.models import StoredDay
from tests.support.exports import run_import
from tests.support.traffic import DAY, by, line, load, total

pytestmark = pytest.mark.usefixtures("store")


def stored_rows(project):
    tables = ("actions", "views", "actions_daily", "views_daily")
    return sum(select(f"SELECT count() FROM {table} WHERE project = {project.pk}")[0][0] for table in tables)


@pytest.mark.parametrize(("export", "pageviews"), [("plausible_zip", 2030), ("umami_zip", 5)])
def test_undoing_leaves_nothing_and_frees_the_file(project, request, export, pageviews):
    path = request.getfixturevalue(export)
    run_import(project, path)
    summaries.summarise(project)
    assert stored_rows(project)
    assert "is undone" in run_import(project, path, "--undo")
    assert (total(project, "pageviews"), stored_rows(project)) == (0, 0)
    assert not StoredDay.objects.exists()
    assert not Import.objects.exists()
    run_import(project, path)
    assert total(project, "pageviews") == pageviews


def test_other_data_on_the_same_days_stays(project, umami_zip):
    run_import(project, umami_zip)
    load(project, [line("12:00", "/other")])
    run_import(project, umami_zip, "--undo")
    assert by(project, "page") == {"/other": 1}


def test_other_imports_stay(project, umami_zip, plausible_zip):
    run_import(project, plausible_zip)
    run_import(project, umami_zip)
    run_import(project, plausible_zip, "--undo")
    assert by(project, "page") == {"/café": 1}


def test_days_that_kept_only_their_totals_go_unless_they_are_mixed(project, umami_zip, write_lines):
    run_import(project, umami_zip)
    run_import(project, write_lines([line("12:00")]))
    summaries.summarise(project)
    StoredDay.objects.update(sealed=True)
    assert f"Its figures stay in {DAY}," in run_import(project, umami_zip, "--undo")
    assert by(project, "time:day hostname") == {(f"{DAY}", "example.com"): 4}


def test_a_file_that_was_never_imported(project, umami_zip):
    with pytest.raises(RaahError, match="has not been imported"):
        run_import(project, umami_zip, "--undo")
