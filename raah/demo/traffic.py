"""A day of the made-up shop's traffic, passed through ingest's steps."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from random import Random

import msgspec

from ingest.imports.spool import Entry, entry_of
from ingest.pipeline import LineReader, Site
from raah.demo.audience import ARRIVALS, HOURS, NEWSLETTER, someone
from raah.demo.shopper import Shopper
from raah.demo.story import DAYS, Story

# The share of visits by someone who comes more than once that day
RETURNING = 0.14


def shoppers(plot: Story, day: date) -> Iterator[Shopper]:
    random = Random(plot.seed * DAYS + (plot.now.date() - day).days)
    arrivals = [ARRIVALS.pick(random) for _ in range(round(plot.visits_on(day) * random.uniform(0.93, 1.07)))]
    person = someone(random)
    for arrival in arrivals + [NEWSLETTER] * plot.newsletter_visits_on(day):
        if random.random() > RETURNING:
            person = someone(random)
        hours = (HOURS.pick(random) - person.home.utc_offset) % 24 + random.random()
        yield Shopper(random, plot, datetime.combine(day, time(), UTC) + timedelta(hours=hours), person, arrival)


def entries_of_day(plot: Story, site: Site, secret: bytes, day: date) -> list[Entry]:
    reader, entries = LineReader(site, secret), []
    for shopper in shoppers(plot, day):
        for line in shopper.lines():
            if hit := reader.read(msgspec.json.encode(line))[0]:
                hit.place = shopper.home.place  # No GeoIP database knows the addresses set aside for examples.
                entries.append(entry_of(hit))
    return entries
