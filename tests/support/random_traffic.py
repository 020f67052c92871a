"""Seeded traffic that is dense in hard cases: midnights, idle gaps, late and repeated requests, changing addresses."""

from datetime import UTC, datetime, timedelta

from ingest.hit import Place
from tests.support.server import CHROME
from tests.support.traffic import FIREFOX, IPHONE, PAGEVIEW, custom, error, hits_of, line, request, vital

# Europe's clocks go back in the second night, and the days cross a week's end.
START, DAYS = datetime(2026, 10, 23, 12, tzinfo=UTC), 4
PAGES = ["/", "/Pricing", "/docs/a_b", "/docs/100%", "/ÄRGER", "/o'neil\\x", "/orders/17", "/orders/18"]
ARRIVALS = [
    ("", None),
    ("", "https://www.google.com/"),
    ("?utm_source=News&utm_campaign=Spring", None),
    ("?ref=x", None),
]
PLACES = [
    Place(),
    Place("SE", "Skåne", "Lund", "North Net", 64500),
    Place("SE", "Skåne", "Malmö"),
    Place("DE", isp="South Net", asn=64501),
]


def random_hits(project, random, people=25, views=260):
    """In order of arrival."""
    lines = []
    clocks = [START + timedelta(days=random.uniform(0, DAYS)) for _ in range(people)]
    for _ in range(views):
        who = random.randrange(people)
        clocks[who] += timedelta(seconds=random.choice([0, 5, 90, 900, 1800, 1801, 7000, 30_000]))
        lines += _view(random, who, clocks[who].replace(microsecond=0), people)
    lines.sort(key=lambda one: datetime.fromisoformat(one["time"]))
    hits = hits_of(project, lines)
    assert len(hits) == len(lines)
    for hit, one in zip(hits, lines, strict=True):
        hit.place = PLACES[int(one["ip"].rpartition(":")[2], 16) % len(PLACES)]
    return hits


def _view(random, who, when, people):
    query, referrer = random.choice(ARRIVALS)
    path = random.choice(PAGES) + query
    fields = {"who": who, "agent": [CHROME, FIREFOX, IPHONE][who % 3], "referrer": referrer}
    fields |= {"release": random.choice(["1.0", "1.1", None]), "language": random.choice(["de-AT", "en", None])}
    if random.random() < 0.2:
        path = f"https://docs.example.com{path}"
    fields["view"] = f"{random.getrandbits(60):x}" if random.random() < 0.85 else None
    opening = [PAGEVIEW | {"age": random.choice([0, 0, 400, 200_000])}] if random.random() < 0.93 else []
    lines = [line(when, path, *opening, *_events(random, 0 if opening else 1), **fields)]
    for seq in range(1, random.randrange(4)):
        delay = timedelta(seconds=random.choice([-2, 1, 20, 1500, 2500, 40_000, 90_000]), milliseconds=seq)
        moved = {"who": random.randrange(people)} if random.random() < 0.15 else {}
        lines.append(line(when + delay, path, *_events(random, 1), **fields | moved, seq=seq))
    if fields["view"] and random.random() < 0.15:
        repeated = random.choice(lines)
        lines.append(repeated | {"time": (datetime.fromisoformat(repeated["time"]) + timedelta(seconds=3)).isoformat()})
    return lines


def _events(random, at_least):
    return [
        _event(random) | {"age": random.choice([0, 0, 700, 3_000_000])} for _ in range(random.randrange(at_least, 4))
    ]


def _event(random):
    money = {"revenue": {"amount": random.choice([0.1, 19.99, -5]), "currency": random.choice(["EUR", "USD"])}}
    target = random.choice(["img", "h1", None])
    url = random.choice(["https://api.example.com/a/1", "https://api.example.com/b", "https://notexample.com/x"])
    outcome = {"status": random.choice([200, 404, 503, 0, None]), "bytes": random.choice([0, 900, None])}
    return random.choice(
        [
            custom("Signup", plan=random.choice(["pro", "free", None])),
            custom("Buy", plan="pro") | money,
            vital("LCP", random.choice([0, 2500, 4000, random.randrange(9000)]), target=target),
            vital("CLS", random.choice([0, 0.1, 0.25, 0.4]), target=target),
            {"type": "engagement", "ms": random.randrange(90_000), "scroll": random.choice([None, 10, 100])},
            request(
                url,
                random.randrange(2000),
                random.choice(["api", "script"]),
                dns=random.choice([0, 30, None]),
                **outcome,
            ),
            error(random.choice(["one thing", "another"]), count=random.choice([1, 3])),
        ]
    )
