import gzip
import json
import os
from datetime import UTC, datetime

import pytest

from ingest.imports import job, tasks
from ingest.imports.formats import lines
from ingest.imports.loading import submit
from ingest.imports.models import Import
from ingest.imports.spool import Spool, entry_of, work_folder
from ingest.pipeline import MAX_LINE_BYTES
from raah.errors import RaahError
from raah.jobs import runner
from raah.store.connection import select
from raah.store.models import StoredDay
from raah.store.table import Table
from tests.support.exports import run_import
from tests.support.traffic import PAGEVIEW, hits_of, line, load, total

pytestmark = pytest.mark.usefixtures("store")


def test_any_order_gives_the_same_visits(project, write_lines, monkeypatch):
    monkeypatch.setattr(job, "BATCH_ROWS", 2)
    run_import(project, write_lines([line("10:20"), line("12:00"), line("10:00"), line("10:40")], "events.log"))
    assert total(project, "visitors visits pageviews visit_duration") == (1, 2, 4, 1200)


def test_bad_lines_are_named_by_number_across_pieces(project, write, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 500)
    good = json.dumps(line("10:00", "/", PAGEVIEW, {"type": "unheard of"}, view=None))
    others = [json.dumps(line("10:00") | fields) for fields in ({"time": "2026-03-10 10:00"}, {"user_agent": "curl/8"})]
    text = "\r\n".join([f"\ufeff{good}", "", good, "{broken", *others, "x" * 2 * MAX_LINE_BYTES, good, "[]"])
    assert run_import(project, write(text, "lines.jsonl")).splitlines() == [
        "lines.jsonl, line 4: This is not JSON: Expecting property name enclosed in double quotes at character 2.",
        "lines.jsonl, line 5: The field time has no offset, such as Z or +02:00.",
        "lines.jsonl, line 7: The line is over the limit of 260 KiB.",
        "lines.jsonl, line 9: The JSON must be an object.",
        "Rows read: 8",
        "Rows imported: 3 (2026-03-10)",
        "Skipped, unreadable: 4",
        "Skipped, from bots: 1",
        "Events dropped as invalid: 3",
    ]
    assert total(project, "pageviews") == 3


def test_only_the_first_bad_lines_are_named(project, write_lines):
    printed = run_import(project, write_lines([{}] * 150 + [line("10:00")]))
    assert (printed.count(", line "), "… and 50 more." in printed) == (100, True)


def test_the_same_file_twice_adds_nothing_even_if_it_is_packed(project, make_project, write, write_lines):
    path = write_lines([line("10:00")])
    run_import(project, path)
    assert "Nothing was added" in run_import(project, write(gzip.compress(path.read_bytes()), "again.gz"))
    assert total(project, "pageviews") == 1
    assert "Rows imported: 1" in run_import(make_project(), path)


def test_the_same_file_twice_at_once_is_stored_once(project):
    entries = list(map(entry_of, hits_of(project, [line("10:00")])))
    jobs = [submit(project, "lines.ndjson", "one digest", [entries]) for _ in range(2)]
    runner.run_waiting()
    jobs[1].refresh_from_db()
    assert ("Nothing was added" in jobs[1].error, total(project, "pageviews")) == (True, 1)


def test_adding_to_a_day_warns_and_a_sealed_day_takes_nothing(project, write_lines):
    load(project, [line("10:00")])
    StoredDay.objects.create(project=project, table="actions", day="2026-03-11", sealed=True)
    printed = run_import(project, write_lines([line("10:01"), line("2026-03-11T10:00:00Z")]))
    assert "Warning: There was data for 2026-03-10 already" in printed
    assert "Skipped, on days that keep only their totals: 1 (2026-03-11)" in printed
    assert total(project, "visitors") == 2


def test_no_insert_spans_more_months_than_clickhouse_takes(project, write_lines, monkeypatch):
    inserts = []
    # Not really stored: so many partitions would slow every later test that deletes.
    monkeypatch.setattr(Table, "insert", lambda table, rows: inserts.append(len(rows)))
    months = [datetime(year, month, 1, tzinfo=UTC) for year in range(2016, 2025) for month in range(1, 13)]
    run_import(project, write_lines(map(line, months)))
    assert (sum(inserts), max(inserts) <= 100) == (108, True)


def test_a_failure_midway_leaves_nothing(project, write_lines, monkeypatch):
    insert, calls = Table.insert, []

    def insert_twice(*arguments):
        calls.append(arguments)
        if len(calls) > 2:
            raise RaahError("The disk is full.")
        insert(*arguments)

    monkeypatch.setattr(job, "BATCH_ROWS", 1)
    monkeypatch.setattr(Table, "insert", insert_twice)
    files = set(work_folder().iterdir())
    with pytest.raises(RaahError, match="disk is full"):
        run_import(project, write_lines(line("10:00", who=who) for who in range(4)))
    assert select(f"SELECT count() FROM actions WHERE project = {project.pk}") == [(0,)]
    assert (Import.objects.exists(), set(work_folder().iterdir())) == (False, files)


def test_an_import_stands_if_only_its_summaries_fail(project, write_lines, monkeypatch):
    monkeypatch.setattr(job.summaries, "summarise", lambda project: 1 / 0)
    assert "Rows imported: 1" in run_import(project, write_lines([line("10:00")]))
    assert total(project, "pageviews") == 1


def test_only_abandoned_work_files_are_removed(project, write_lines):
    waiting = submit(project, "lines", "", [list(map(entry_of, hits_of(project, [line("10:00")])))])
    needed, abandoned, being_filled = Spool(waiting.arguments["spool"]).path, Spool().path, Spool().path
    abandoned.touch()
    being_filled.touch()
    for path in (needed, abandoned):
        os.utime(path, (0, 0))
    tasks.remove_leftovers()
    assert [path.exists() for path in (needed, abandoned, being_filled)] == [True, False, True]
