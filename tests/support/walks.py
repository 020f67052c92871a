"""Random visits, kept as plain lists too, so that a test can work out by itself what a report should say."""

import random
from datetime import UTC, datetime, time, timedelta

from tests.support.server import CHROME
from tests.support.traffic import DAY, IPHONE, PAGEVIEW, custom, line, load


def load_walks(project, seed, count=120, pages="abcd", events=("Buy", "Join")):
    """Returns (device, actions) for each visit. An action is (page, event or None)."""
    rng, lines, walks = random.Random(seed), [], []
    for who in range(count):
        device, agent = rng.choice([("Desktop", CHROME), ("Mobile", IPHONE)])
        at, actions = datetime.combine(DAY + timedelta(rng.randrange(3)), time(9), UTC), []
        for _ in range(rng.randint(1, 7)):
            page, names = f"/{rng.choice(pages)}", rng.choices(events, k=rng.choice([0, 0, 0, 1, 2]))
            at += timedelta(seconds=rng.randint(1, 300))
            lines.append(line(at, page, PAGEVIEW, *map(custom, names), who=who, agent=agent))
            actions += [(page, name) for name in (None, *names)]
        walks.append((device, actions))
    load(project, lines)
    return walks
