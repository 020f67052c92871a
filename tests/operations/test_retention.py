from datetime import UTC, datetime, time, timedelta

import pytest

from raah.errors import RaahError
from raah.jobs import runner
from raah.jobs.models import Job
from raah.operations import purging, retention
from raah.stats import engine
from raah.stats.query import Query
from raah.store import summaries
from raah.store.connection import select
from tests.support.traffic import ALL_TIME, PAGEVIEW, error, line, load, request, rows, total, vital

METRICS = "visitors visits pageviews bounce_rate lcp_p75 requests errors"


def fill(project):
    events = PAGEVIEW, vital("LCP", 900), request("https://example.com/api", 20), error("boom")
    noon = datetime.combine(project.today(), time(12), UTC)
    load(project, [line(noon - timedelta(ago), f"/{ago}", *events) for ago in (1, 3, 4, 40)])


def raw_ages(project):
    found = select("SELECT DISTINCT day FROM actions WHERE project = {p:UInt32} ORDER BY day DESC", {"p": project.pk})
    return [(project.today() - day).days for (day,) in found]


def test_old_rows_go_and_the_daily_totals_stay(make_project, finish):
    project, other = make_project(), make_project()
    fill(project)
    fill(other)
    before = [rows(project, METRICS, by) for by in ("", "browser")]
    preview = retention.preview(project, 3)
    assert (len(preview.days), preview.rows, raw_ages(project)) == (2, 8, [1, 3, 4, 40])
    assert finish(retention.change(project, 3)) == {"rows": 8}
    assert (raw_ages(project), raw_ages(other)) == ([1, 3], [1, 3, 4, 40])
    summaries.sweep(timedelta())
    assert [rows(project, METRICS, by) for by in ("", "browser")] == before
    needs_rows = engine.run(Query(project, ALL_TIME, ["visits"], ["page", "city", "os"]))
    assert (len(needs_rows.rows), needs_rows.omitted_days) == (2, preview.days)


def test_a_day_whose_summary_cannot_be_made_keeps_its_rows(project, finish, monkeypatch):
    fill(project)
    monkeypatch.setattr(summaries, "summarise", lambda project: None)
    assert finish(retention.change(project, 3)) == {"rows": 0}
    assert total(project, "pageviews") == 4


def test_the_schedule_makes_one_job_and_only_when_something_is_due(store, make_project):
    projects = [make_project(retention_days=days) for days in (30, 0, None)]
    for project in projects:
        fill(project)
    for _ in range(2):
        purging.schedule()
    runner.run_waiting()
    purging.schedule()
    assert [job.state for job in Job.objects.all()] == ["done"]
    assert list(map(raw_ages, projects)) == [[1, 3, 4], [1, 3], [1, 3, 4, 40]]


@pytest.mark.parametrize("days", [-1, 0, 2, 10**9])
def test_the_last_three_days_always_stay(days, project):
    with pytest.raises(RaahError, match="3 to 36,500 days"):
        retention.change(project, days)
