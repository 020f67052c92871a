from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from raah.store import summaries
from raah.store.connection import select
from raah.store.models import StoredDay
from tests.support.traffic import by, line, load, total

pytestmark = pytest.mark.usefixtures("store")


def is_summarised(project):
    day = StoredDay.objects.get(project=project, table="actions")
    return day.revision == day.summarised_revision


def builds(project):
    return select("SELECT uniqExact(build) FROM actions_daily WHERE project = {p:UInt32}", {"p": project.pk})[0][0]


def test_a_day_is_summarised_only_once_it_is_over(project):
    load(project, [line("10:00")])
    for minute, expected in ((2, False), (6, True)):
        with time_machine.travel(datetime(2026, 3, 11, 0, minute, tzinfo=UTC)):
            summaries.summarise_due()
        assert is_summarised(project) == expected


def test_data_that_arrives_during_a_build_is_not_hidden_by_it(project, monkeypatch):
    load(project, [line("10:00")])
    execute, late = summaries.execute, [[line("11:00")]]
    monkeypatch.setattr(
        summaries, "execute", lambda *arguments: (execute(*arguments), late and load(project, late.pop()))
    )
    summaries.summarise(project)
    assert (is_summarised(project), total(project, "pageviews")) == (False, 2)


def test_a_failed_build_changes_no_figure_and_is_swept_up(project, monkeypatch):
    load(project, [line("10:00")])
    execute = summaries.execute

    def fail(*arguments):
        execute(*arguments)
        raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(summaries, "execute", fail)
        with pytest.raises(ConnectionError):
            summaries.summarise(project)
    summaries.summarise(project)
    assert (builds(project), total(project, "pageviews")) == (2, 1)
    summaries.sweep(older_than=timedelta(0))
    assert (builds(project), is_summarised(project), total(project, "pageviews")) == (1, True, 1)


def test_a_large_day_is_built_in_several_statements(project, monkeypatch):
    monkeypatch.setattr(summaries, "STATEMENT_CELLS", 60)
    load(project, [line(f"2026-03-{day}T10:00:00Z", f"/{who % 2}", who=who) for day in (10, 11) for who in range(8)])
    summaries.summarise(project)
    assert not StoredDay.objects.filter(summarised_revision=0).exists()
    assert by(project, "page device", "visitors") == {("/0", "Desktop"): 8, ("/1", "Desktop"): 8}
