from collections import Counter
from itertools import groupby, pairwise

import pytest

from dashboards.behaviour.flow import lay_out
from raah.stats.journeys import END, STOPS_A_STEP, JourneyQuery, Stop, follow, visits_along
from raah.stats.query import Match
from tests.support.traffic import ALL_TIME, PAGEVIEW, custom, line, load
from tests.support.walks import load_walks

pytestmark = pytest.mark.usefixtures("store")


def path_of(actions, query):
    stops = [
        stop for stop, _ in groupby(Stop("event", event) if event else Stop("page", page) for page, event in actions)
    ]
    if query.anchor not in stops:
        return None
    at = stops.index(query.anchor)
    return (*(stops[at::-1] if query.backwards else stops[at:]), END)[: query.depth + 1]


@pytest.mark.parametrize(
    ("anchor", "backwards", "depth"),
    [(Stop("page", "/a"), False, 3), (Stop("event", "Buy"), True, 5), (Stop("page", "/b"), True, 1)],
)
def test_journeys_agree_with_a_plain_reading(project, anchor, backwards, depth):
    walks = load_walks(project, seed=depth, count=200, pages="aabbcdefghij")
    query = JourneyQuery(project, ALL_TIME, anchor, backwards, depth, [Match("device", "is", ("Mobile",))])
    paths = [path for device, actions in walks if device == "Mobile" and (path := path_of(actions, query))]
    found = follow(query)

    assert found.paths == Counter(paths)
    for step, stops in enumerate(found.stops):
        expected = Counter(path[step] for path in paths if len(path) > step)
        assert found.totals[step] == expected.total()
        assert stops == {stop: expected[stop] for stop in stops}
        assert stops.get(END, 0) == expected.pop(END, 0)
        assert [visits for stop, visits in stops.items() if stop != END] == sorted(expected.values(), reverse=True)[
            :STOPS_A_STEP
        ]
    links = Counter((step, pair) for path in paths for step, pair in enumerate(pairwise(path)))
    assert {(step, pair): visits for step, each in enumerate(found.links) for pair, visits in each.items()} == {
        (step, pair): visits
        for (step, pair), visits in links.items()
        if pair[0] in found.stops[step] and pair[1] in found.stops[step + 1]
    }

    flow = lay_out(found, backwards)
    assert any(node.stop is None for column in flow.columns for node in column)
    for node in (node for column in flow.columns for node in column):
        if node.step:
            assert sum(ribbon.visits for ribbon in flow.ribbons if ribbon.end is node) == node.visits
        if node.step < depth and node.stop != END:
            assert sum(ribbon.visits for ribbon in flow.ribbons if ribbon.start is node) == node.visits

    for path, visits in Counter(paths).most_common(3):
        assert len(visits_along(query, dict(enumerate(path)), 1000)) == visits


def test_a_page_and_an_event_of_one_name_stay_apart(project):
    load(project, [line("10:00", "/a", PAGEVIEW, custom("/a"))])
    found = follow(JourneyQuery(project, ALL_TIME, Stop("page", "/a")))
    assert found.paths == {(Stop("page", "/a"), Stop("event", "/a"), END): 1}


def test_an_anchor_that_nobody_reached(project):
    assert follow(JourneyQuery(project, ALL_TIME, Stop("page", "/a"))).totals == []
