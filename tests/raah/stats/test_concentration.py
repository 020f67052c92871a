import random

import pytest

from raah.stats.concentration import concentrations
from raah.stats.parse import parse_filters
from tests.support.server import CHROME
from tests.support.traffic import ALL_TIME, FIREFOX, IPHONE, PAGEVIEW, error, line, load

pytestmark = pytest.mark.usefixtures("store")


def found(project, message):
    return concentrations(project, ALL_TIME, parse_filters([["error_message", "is", [message]]])).rows


def test_a_planted_segment_is_found_and_chance_is_not(project):
    chance, lines = random.Random(3), []
    unbiased = [f"chance {letter}" for letter in "abcdef"]
    for who in range(1200):
        agent = FIREFOX if who % 10 == 0 else chance.choice([CHROME, CHROME, IPHONE])
        messages = [message for message in unbiased if chance.random() < 0.06]
        messages += ["planted"] * (agent == FIREFOX and who % 30 == 0) + ["rare"] * (who < 40 and agent == FIREFOX)
        page, release = f"/{chance.randrange(8)}", f"1.{chance.randrange(4)}"
        lines.append(line("10:00", page, PAGEVIEW, *map(error, messages), who=who, agent=agent, release=release))
    load(project, lines)

    rows = found(project, "planted")
    assert rows[0] == {
        "segment": {"browser": "Firefox"},
        "error_visits": 40,
        "error_share": 100,
        "traffic_share": 10,
        "ratio": 10,
    }
    # Its only version says nothing more.
    assert [row["segment"] for row in rows[1:]] == [{"os": "Linux"}, {"device": "Desktop"}]
    assert [row for message in [*unbiased, "rare", "never"] for row in found(project, message)] == []
