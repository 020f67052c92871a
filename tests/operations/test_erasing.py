import json
import sys
from datetime import UTC, datetime, timedelta

import pytest

from ingest.buffers import get_buffer
from ingest.hit import encode_hit
from ingest.pipeline import LineReader, Site
from ingest.writer.crews import get_crew
from raah.faults import groups
from raah.jobs import runner
from raah.operations import erasing, erasure, retention
from raah.stats.parse import parse_filters
from raah.stats.query import InvalidQuery, Period
from raah.store import deletion, summaries
from raah.store.connection import select
from raah.store.schema import PROJECT_TABLES
from tests.support.server import midday_zone
from tests.support.traffic import DAY, FIREFOX, PAGEVIEW, by, custom, error, line, load, request, rows, total, vital

METRICS = "visitors visits pageviews events bounce_rate visit_duration lcp_samples requests errors"
NEXT_DAY = DAY + timedelta(1)
BOTH_DAYS = Period(DAY, NEXT_DAY)


def asked(*filters, first=DAY, last=DAY):
    return erasure.describe(first, last, parse_filters(filters))


def traces(project, text):
    """The tables in which any column of the project's rows holds a text."""
    search = "project = {project:UInt32} AND position(formatRow('TSV', *), {text:String})"
    parameters = {"project": project.pk, "text": text}
    return [
        one.name for one in PROJECT_TABLES if select(f"SELECT 1 FROM {one.name} WHERE {search} LIMIT 1", parameters)
    ]


def visits():
    """Each is a list of lines. The third sends a request after midnight."""
    return [
        [line("10:00", "/", PAGEVIEW, vital("LCP", 900)), line("10:05", "/leak", PAGEVIEW, custom("Paid", plan="pro"))],
        [line("11:00", "/", PAGEVIEW, error("boom"), who=1, agent=FIREFOX), line("11:01", "/b", who=1, agent=FIREFOX)],
        [
            line("23:58", "/late?utm_source=spam", who=2, view="late"),
            line(f"{NEXT_DAY}T00:10Z", "/late", request("https://example.com/api", 5), who=2, view="late", seq=1),
        ],
        [line(f"{NEXT_DAY}T09:00Z", "/leak?utm_source=spam", who=3)],
    ]


@pytest.mark.parametrize(
    ("filters", "gone"),
    [
        ([], {0, 1, 2}),
        ([["page", "is", ["/leak"]]], {0}),
        ([["source", "is", ["spam"]]], {2}),
        ([["browser", "is", ["Firefox"]], ["page", "contains", ["b"]]], {1}),
        ([["error_message", "is", ["boom"]]], {1}),
        ([["prop:plan", "is", ["pro"]]], {0}),
        ([["exit_page", "is", ["/b"]]], {1}),
        ([["did_not", ["event", "is", ["Paid"]]]], {1, 2}),
    ],
)
def test_the_figures_are_as_if_the_visits_had_never_been(filters, gone, make_project, finish):
    erased, never = make_project(), make_project()
    load(erased, [one for visit in visits() for one in visit])
    load(never, [one for number, visit in enumerate(visits()) if number not in gone for one in visit])
    summaries.summarise(erased)
    preview = erasure.preview(erased, asked(*filters))
    result = finish(erasure.request(erased, asked(*filters)))
    assert (preview.visits, sum(preview.rows.values())) == (len(gone), result["rows"])
    for dimensions in ("time:day", "page browser source"):
        assert rows(erased, METRICS, dimensions, period=BOTH_DAYS) == rows(never, METRICS, dimensions, period=BOTH_DAYS)
    assert erasure.preview(erased, asked(*filters)).is_empty


def test_nothing_is_left_in_any_table_or_job(make_project, finish):
    project, other = make_project(), make_project()
    for one in project, other:
        load(one, [line("10:00", "/secret"), line("10:00", "/secret", error("no visit"), who=1), line("12:00", "/")])
    summaries.summarise(project)
    load(project, [line("13:00", "/")])
    summaries.summarise(project)  # The first summary is superseded, and waits to be swept.
    job = erasure.request(project, asked(["page", "is", ["/secret"]]))
    finish(job)
    assert traces(project, "/secret") == []
    assert "secret" not in str(job.arguments)
    assert not select("SELECT 1 FROM system.mutations WHERE database = currentDatabase() AND command LIKE '%/secret%'")
    assert by(project, "page") == {"/": 2}
    assert traces(other, "/secret") == ["actions", "errors"]


def test_error_groups_quote_no_erased_error(project, finish):
    load(project, [line("10:00", "/", PAGEVIEW, error("Order 17 missing"), error("untouched"))])
    load(project, [line("11:00", "/secret", PAGEVIEW, error("Order 42 missing"), error("only here"))])
    groups.refresh(project)
    assert {group.message for group in project.error_groups.all()} == {"Order 42 missing", "only here", "untouched"}
    finish(erasure.request(project, asked(["page", "is", ["/secret"]])))
    assert {group.message for group in project.error_groups.all()} == {"Order 17 missing", "untouched"}


def test_a_job_that_dies_at_its_very_end_is_not_run_again_without_its_filters(project, monkeypatch):
    load(project, [line("10:00", "/secret"), line("12:00", "/")])
    erasure.request(project, asked(["page", "is", ["/secret"]]))
    with monkeypatch.context() as killed, pytest.raises(SystemExit):  # noqa: PT012
        killed.setitem(runner._handlers, "erase", lambda job: sys.exit(erasing.erase(job)))
        runner.run_waiting()
    runner.requeue_running()
    runner.run_waiting()
    assert by(project, "page") == {"/": 1}


def test_an_open_visit_does_not_come_back(make_project, finish):
    project, now = make_project(timezone=midday_zone()), datetime.now(UTC)
    reader = LineReader(Site.of(project), b"key")

    def arrive(*lines):
        for one in lines:
            get_buffer().append([(project.pk, encode_hit(reader.read(json.dumps(one).encode())[0]))])
        with get_crew().stopped():
            pass

    arrive(
        line(now - timedelta(hours=2), "/earlier"),
        line(now, "/secret?utm_source=hush", view="open"),
        line(now, "/secret", vital("LCP", 5), who=1, view="stray"),
    )
    assert "writer_memory" in traces(project, "/secret")
    finish(erasure.request(project, asked(["page", "is", ["/secret"]], first=project.today(), last=project.today())))
    assert traces(project, "/secret") == traces(project, "hush") == []
    arrive(line(now, "/next"), line(now, "/next", custom("Click"), view="open", seq=1))
    assert by(project, "entry_page source", "visits pageviews events") == {
        ("/earlier", "Direct"): (1, 1, 0),
        ("/next", "Direct"): (1, 1, 1),
    }
    assert total(project, "visitors visits") == (1, 2)


@pytest.mark.parametrize("deletions_done", [1, 2, 3])
def test_an_interrupted_erasure_is_finished(deletions_done, project, finish, monkeypatch):
    load(project, [line("10:00", "/", PAGEVIEW, vital("LCP", 9), error("boom")), line("12:00", "/kept")])
    summaries.summarise(project)
    job, done, execute = erasure.request(project, asked(["error_message", "is", ["boom"]])), [], deletion.execute

    def execute_until_killed(*arguments):
        done.append(execute(*arguments))
        if len(done) == deletions_done:
            raise KeyboardInterrupt

    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        killed.setattr(deletion, "execute", execute_until_killed)
        runner.run_waiting()
    runner.requeue_running()
    assert finish(job) == {"visits": 1, "rows": 3}
    assert total(project, "pageviews lcp_samples errors") == (1, 0, 0)


def test_days_that_keep_only_totals_go_whole_or_not_at_all(project, finish):
    load(project, [line("10:00", "/leak")])
    finish(retention.change(project, 3))
    by_page = asked(["page", "is", ["/leak"]])
    assert (erasure.preview(project, by_page).sealed_days, erasure.preview(project, by_page).is_empty) == (1, True)
    finish(erasure.request(project, by_page))
    assert total(project, "pageviews") == 1
    assert not erasure.preview(project, asked()).is_empty
    finish(erasure.request(project, asked()))
    assert (total(project, "pageviews"), traces(project, "/leak")) == (0, [])


def test_many_visits_go_in_several_rounds(project, finish, monkeypatch):
    monkeypatch.setattr(deletion, "IDS_AT_ONCE", 2)
    load(project, [line(f"10:0{step}", f"/{step}", who=who) for who in range(5) for step in range(1 + who % 4)])
    finish(erasure.request(project, asked(["page", "is", ["/1"]])))
    assert by(project, "page") == {"/0": 2}


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (asked(first=NEXT_DAY), "after the last"),
        (asked(["event", "is", ["a"]], ["error_name", "is", ["b"]]), "No kind of event"),
    ],
)
def test_what_can_match_nothing_is_refused(wrong, cause, project):
    with pytest.raises(InvalidQuery, match=cause):
        erasure.request(project, wrong)
