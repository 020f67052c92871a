from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from raah.stats.parse import parse_filters
from raah.stats.planner import Plan
from raah.stats.query import Query
from raah.stats.scope import Scope
from raah.stats.statement import parts_of
from raah.store import summaries
from raah.store.connection import select
from raah.store.groupings import GROUPINGS, TURNED
from raah.store.models import StoredDay
from raah.store.tables import ACTIONS
from tests.support.traffic import ALL_TIME, by, line, load, total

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
    insert, late = summaries._insert, [[line("11:00")]]
    monkeypatch.setattr(
        summaries, "_insert", lambda *arguments: (insert(*arguments), late and load(project, late.pop()))
    )
    summaries.summarise(project)
    assert (is_summarised(project), total(project, "pageviews")) == (False, 2)


def test_a_failed_build_changes_no_figure_and_is_swept_up(project, monkeypatch):
    load(project, [line("10:00")])
    insert = summaries._insert

    def fail(*arguments):
        insert(*arguments)
        raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(summaries, "_insert", fail)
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


def test_a_filter_on_either_of_a_pair_reads_the_summary_that_is_sorted_by_it(project):
    google = {"referrer": "https://www.google.com/"}
    load(project, [line("10:00", "/a", **google), line("10:01", "/b"), line("10:00", "/a", who=1)])
    summaries.summarise(project)
    for dimension, chosen, grouped_by, expected in (
        ("source", ["page", "is", ["/a"]], "page,trailing_source", {"Google": 1, "Direct": 1}),
        ("page", ["source", "is", ["Google"]], "page,source", {"/a": 1, "/b": 1}),
    ):
        scope = Scope(project, ALL_TIME)
        Plan(scope, parts_of(Query(project, ALL_TIME, ["visitors"], [dimension], parse_filters([chosen]))))
        assert grouped_by in scope.parameters.values()
        assert by(project, dimension, "visitors", filters=[chosen]) == expected


def test_days_that_were_summarised_without_the_turned_pairs_still_answer(project, monkeypatch):
    load(project, [line("2026-03-09T10:00:00Z", "/a")])
    with monkeypatch.context() as earlier:
        earlier.setitem(GROUPINGS, ACTIONS, [one for one in GROUPINGS[ACTIONS] if one not in TURNED.values()])
        summaries.summarise(project)
    load(project, [line("10:00", "/a")])
    summaries.summarise(project)
    StoredDay.objects.update(sealed=True)
    assert by(project, "source", "visitors", filters=[["page", "is", ["/a"]]]) == {"Direct": 2}
