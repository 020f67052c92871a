import gzip
import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from ingest.imports import job, loading, tasks
from ingest.imports.formats import lines
from ingest.imports.loading import submit
from ingest.imports.models import Import
from ingest.imports.spool import Spool, entry_of, work_folder
from ingest.pipeline import MAX_LINE_BYTES
from ingest.writer import memory
from raah.errors import RaahError
from raah.jobs import runner
from raah.store.connection import execute, select
from raah.store.models import StoredDay
from raah.store.table import Table
from tests.support.exports import run_import
from tests.support.traffic import PAGEVIEW, by, custom, error, hits_of, line, load, total, vital

pytestmark = pytest.mark.usefixtures("store")


def test_any_order_gives_the_same_visits(project, write_lines, monkeypatch):
    monkeypatch.setattr(job, "SLICE_HITS", 2)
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


def test_an_insert_may_span_any_number_of_months():
    # A table of its own: so many partitions would slow every later test that deletes.
    table = Table("sparse", {"day": "Date"}, order_by="day")
    execute(table.create_statement())
    table.insert([(f"{year}-{month:02}-01",) for year in range(2016, 2025) for month in range(1, 13)])
    assert select("SELECT count() FROM sparse") == [(108,)]
    execute("DROP TABLE sparse")


def test_a_failure_midway_leaves_nothing(project, write_lines, monkeypatch):
    insert, calls = Table.insert, []

    def insert_twice(*arguments):
        calls.append(arguments)
        if len(calls) > 2:
            raise RaahError("The disk is full.")
        insert(*arguments)

    monkeypatch.setattr(job, "SLICE_HITS", 1)
    monkeypatch.setattr(loading, "BATCH_BYTES", 1)
    monkeypatch.setattr(Table, "insert", insert_twice)
    files = set(work_folder().iterdir())
    with pytest.raises(RaahError, match="disk is full"):
        run_import(project, write_lines(line("10:00", who=who) for who in range(4)))
    assert select(f"SELECT count() FROM actions WHERE project = {project.pk}") == [(0,)]
    assert (Import.objects.exists(), set(work_folder().iterdir())) == (False, files)


def test_a_spool_of_the_first_release_is_stored(project):
    entries = list(map(entry_of, hits_of(project, [line("10:20"), line("10:00", who=1), line("10:00")])))
    path = Spool(submit(project, "lines", "", [entries]).arguments["spool"]).path
    with closing(sqlite3.connect(path)) as db:
        db.executescript("ALTER TABLE hits DROP grp; ALTER TABLE hits DROP view")
    runner.run_waiting()
    assert total(project, "visits pageviews visit_duration") == (2, 3, 600)


@pytest.mark.parametrize("seed", range(3))
def test_groups_and_slices_give_the_rows_of_one_run_in_order_of_time(make_project, monkeypatch, seed):
    """Few visitors and views, so that views change hands, cross midnight and come again."""
    random, start = Random(seed), datetime(2026, 3, 10, 20, tzinfo=UTC)
    events = [PAGEVIEW, PAGEVIEW, custom("Buy"), vital("LCP", 900), error("boom")]
    lines = []
    for minute in random.sample(range(400), 250):
        who = int(40 ** random.random())
        view = random.choice([None, f"own{who}", f"own{who}-{minute // 60}", f"shared{random.randrange(200)}"])
        fields = {"who": who, "view": view, "seq": random.randrange(6), "referrer": f"https://{minute}.example/"}
        lines.append(line(start + timedelta(minutes=minute), f"/{minute % 3}", *random.sample(events, 2), **fields))
    whole, sliced = make_project(), make_project()
    load(whole, lines)
    monkeypatch.setattr(job, "SLICE_HITS", 4)
    monkeypatch.setattr(memory, "GENERATION_BYTES", 20_000)
    submit(sliced, "lines", "", [list(map(entry_of, hits_of(sliced, lines)))])
    runner.run_waiting()
    asked = ("source page", "visitors visits pageviews events errors lcp_samples")
    assert by(sliced, *asked, limit=1000) == by(whole, *asked, limit=1000)
    assert total(sliced, "bounce_rate visit_duration") == total(whole, "bounce_rate visit_duration")


def test_only_abandoned_work_files_are_removed(project, write_lines):
    waiting = submit(project, "lines", "", [list(map(entry_of, hits_of(project, [line("10:00")])))])
    needed, abandoned, being_filled = Spool(waiting.arguments["spool"]).path, Spool().path, Spool().path
    abandoned.touch()
    being_filled.touch()
    for path in (needed, abandoned):
        os.utime(path, (0, 0))
    tasks.remove_leftovers()
    assert [path.exists() for path in (needed, abandoned, being_filled)] == [True, False, True]
