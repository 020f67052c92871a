"""Small made-up sites for the tests of explain and impact, written straight into the store."""

from datetime import date

import numpy as np

from benchmarks.planted.incidents import START
from benchmarks.planted.rows import DAY_MS, Texts, pick, store
from raah.stats.query import Period
from raah.store.tables import ACTIONS, REQUESTS

TODAY = Period(date(2026, 3, 10), date(2026, 3, 10))
VALUES = {
    "isp": ["Alpha", "Beta", "Gamma", "Delta", "Epsilon"],
    "device": ["Desktop", "Mobile"],
    "browser": ["Chrome", "Safari", "Firefox"],
    "page": ["/", "/pricing", "/docs"],
}
ENDPOINTS = [f"api.example.com/{name}" for name in ("cart", "search", "user")]


class Site:
    """Visits on 10 March and the days before, whose dimensions are independent. Each makes a call to each endpoint."""

    def __init__(self, project, visits=1500, days=2, seed=1, **values):
        self.project, self.rng = project, np.random.default_rng(seed)
        count = visits * days
        self.rows = {
            name: Texts(names, self.rng.integers(len(names), size=count)) for name, names in (VALUES | values).items()
        }
        self.rows["time"] = START + DAY_MS - 1 - np.arange(count) * DAY_MS // visits
        # Spread over all 64 bits as real ids are, since a sample is a range of them.
        self.rows["visit"] = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> 6 << 6 | 1
        self.rows["entry_page"] = self.rows["page"]

    def calling(self):
        count = len(self)
        self.keep(np.repeat(np.arange(count), 3))
        self.rows["endpoint"] = Texts(ENDPOINTS, np.tile(np.arange(3), count))
        return self

    def __len__(self):
        return len(self.rows["time"])

    def where(self, **values):
        return np.logical_and.reduce([self.rows[name].where(value) for name, value in values.items()])

    def today(self, **values):
        return (self.rows["time"] >= START) & self.where(**values)

    def keep(self, rows):
        self.rows = pick(self.rows, rows)

    def chance(self, chance):
        return self.rng.random(len(self)) < chance

    def timings(self, factor=1):
        return self.rng.lognormal(5, 0.4, len(self)) * factor

    def store_calls(self, **columns):
        store(self.project, REQUESTS, self.rows | columns, kind="'api'")

    def store_views(self, formulas=None, **columns):
        first = {"entry": "true", "position": "1", "view": "1"}
        store(self.project, ACTIONS, self.rows | columns, **first | (formulas or {}))
