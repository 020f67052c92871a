import csv
import io
import json
import zipfile
from datetime import timedelta

import pyarrow.parquet
import pytest
from django.utils import timezone

from raah.operations import outbox, retention
from raah.store import slices, summaries
from raah.store.groupings import TOTAL, imported_layout_of
from raah.store.models import Origin, StoredDay
from tests.support.traffic import PAGEVIEW, custom, error, line, load, request, vital

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)"]


@pytest.fixture
def export(finish):
    """Gives each table's rows."""

    def run(project, fmt):
        finish(job := project.jobs.create(kind="export", arguments={"format": fmt}))
        tables = {}
        with zipfile.ZipFile(outbox.path_of(job)) as file:
            assert json.loads(file.read("project.json"))["id"] == project.public_id
            for name in filter(lambda name: name.endswith(fmt), file.namelist()):
                tables.setdefault(name.replace("/", ".").split(".")[0], []).extend(_rows(file.read(name), fmt))
        return tables

    return run


def _rows(content, fmt):
    if fmt == "parquet":
        return pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist()
    text = io.StringIO(content.decode(), newline="")
    return list(csv.DictReader(text) if fmt == "csv" else map(json.loads, text))


@pytest.mark.parametrize("fmt", ["csv", "jsonl", "parquet"])
def test_every_row_of_the_project_and_no_other_is_exported(fmt, make_project, export, monkeypatch):
    monkeypatch.setattr(slices, "SLICE_ROWS", 1)
    project, message = make_project(), 'a "quote", a comma and a café'
    events = PAGEVIEW, vital("LCP", 900), request("https://example.com/api", 20), error(message), custom("Paid", a="b")
    load(make_project(), [line("10:00", "/foreign")])
    load(project, [line("10:00", "/hidden")])
    Origin.objects.filter(project=project).update(visible=False)
    load(project, [line("10:00:01.5", "/a", *events), line("2026-03-11T10:00Z", "/b"), line("2026-04-01T10:00Z", "/c")])
    tables = export(project, fmt)
    assert sorted(row["page"] for row in tables["actions"]) == ["/a", "/a", "/b", "/c"]
    (view,), (fault,), (call,) = tables["views"], tables["errors"], tables["requests"]
    assert (float(view["lcp"]), view["cls"] or None, call["status"] or None) == (900, None, None)
    assert fault["error_message"] == message
    assert view["visit"] == fault["visit"] != ""
    assert str(view["time"]) in ("2026-03-10T10:00:01.500Z", "2026-03-10 10:00:01.500000+00:00")
    assert [row["props"] for row in tables["actions"] if row["event"]] in ([{"a": "b"}], ['{"a":"b"}'], [[("a", "b")]])


def test_a_spreadsheet_runs_no_formula(project, export):
    load(project, [line("10:00", "/", *map(custom, FORMULAS))])
    assert {row["event"] for row in export(project, "csv")["actions"]} == {f"'{text}" for text in FORMULAS}
    assert {row["event"] for row in export(project, "jsonl")["actions"]} == set(FORMULAS)


def test_days_without_rows_come_as_their_totals(project, export, finish):
    load(
        project, [line("10:00", "/", PAGEVIEW, vital("LCP", value), who=value) for value in (100, 200, 400, 800, 1600)]
    )
    finish(retention.change(project, 3))
    tables = export(project, "csv")
    totals = {name: [row for row in rows if row["grouped_by"] == "total"] for name, rows in tables.items()}
    assert [(row["day"], row["visitors"]) for row in totals["actions_daily"]] == [("2026-03-10", "5")]
    assert [(row["lcp_p50"], row["lcp_p99"], row["cls_p75"]) for row in totals["views_daily"]] == [("400", "1600", "")]


def test_files_go_after_a_day_or_with_their_project(make_project, finish):
    jobs = [make_project().jobs.create(kind="export", arguments={"format": "csv"}) for _ in range(3)]
    finish(jobs[-1])
    paths = list(map(outbox.path_of, jobs))
    jobs[0].project.jobs.update(alive_at=timezone.now() - timedelta(hours=25))
    jobs[1].project.delete()
    outbox.sweep()
    assert [path.exists() for path in paths] == [False, False, True]


@pytest.mark.parametrize("fmt", ["csv", "jsonl", "parquet"])
def test_what_imported_totals_do_not_know_is_not_exported_as_zero(fmt, project, export):
    load(project, [line("10:00")])
    summaries.summarise(project)
    layout = imported_layout_of({TOTAL: ["pageviews", "events"]})
    StoredDay.objects.filter(project=project).update(sealed=True, layout=layout)
    (row,) = [row for row in export(project, fmt)["actions_daily"] if row["grouped_by"] == "total"]
    assert (int(row["pageviews"]), int(row["events"]), row["bounces"] or None) == (1, 0, None)
