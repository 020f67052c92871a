"""Cases for impact: a shop whose visitors meet harmful and harmless things, and what each truly costs.

The same visits are played again with the same dice and one thing made harmless, which gives its true effect.
"""

from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np

from benchmarks.planted.audience import Audience
from benchmarks.planted.incidents import START
from benchmarks.planted.rows import DAY_MS, HOUR_MS, Columns, Texts, pick, store, zipf
from raah.days import date_of
from raah.projects.models import Project
from raah.stats.query import Match, Period
from raah.store.tables import ACTIONS, BLOCKING, ERRORS, REQUESTS, VIEWS

GOAL = Match("event", "is", ("Buy",))
PAGES = ["/", "/sale", "/guide", "/shoes", "/bags", "/cart", "/checkout", "/thanks"]
BROWSING, CART, CHECKOUT, THANKS = 5, 5, 6, 7
STEPS = 8

Key = tuple[str, str | None]


@dataclass(frozen=True)
class Hazard:
    key: Key
    pages: tuple[int, ...] = tuple(range(len(PAGES)))
    late: bool = False  # strikes at any time while the page is open, not as it loads


HAZARDS = (
    Hazard(("lcp", None)),
    Hazard(("inp", None)),
    Hazard(("cls", None)),
    Hazard(("error", "anywhere")),
    Hazard(("error", "late"), late=True),
    Hazard(("error", "checkout"), (CHECKOUT,)),
    Hazard(("endpoint", "api.example.com/items"), tuple(range(BROWSING))),
    Hazard(("endpoint", "api.example.com/cart"), (CART, CHECKOUT)),
    Hazard(("script", "chat.example.net")),
    Hazard(("script", "ads.example.net"), late=True),
)
AFTERWARDS = Hazard(("error", "thanks"), (THANKS,))


@dataclass
class Shop:
    period: Period
    tables: dict = field(default_factory=dict)
    effects: dict[Key, float] = field(default_factory=dict)  # in percentage points
    harmful: set[Key] = field(default_factory=set)

    def store(self, project: Project) -> None:
        for table, parts in self.tables.items():
            for columns, formulas in parts:
                store(project, table, columns, **formulas)


def make_shop(seed: int, harms: int | list[Key], visits: int = 0, days: int = 0, hidden: bool = False) -> Shop:
    """`harms` names the harmful things, or says how many to draw. With `hidden`, one unseen trait brings them all."""
    rng = np.random.default_rng(seed)
    days = days or int(rng.choice([1, 7, 14]))
    visitors = Audience(rng).arrive(START, START + days * DAY_MS, visits or int(rng.uniform(8000, 25_000)))
    visitors = pick(visitors, visitors["time"] % DAY_MS < DAY_MS - HOUR_MS)
    if isinstance(harms, int):
        harms = [HAZARDS[at].key for at in rng.choice(len(HAZARDS), harms, replace=False)]
    # The chance that a visitor gives up when struck
    harm = {key: rng.uniform(0.3, 0.9) if key[1] == "checkout" else rng.uniform(0.08, 0.6) for key in harms}
    play = _Play(rng, visitors, hidden)
    reached, stay, bought = play.outcome(harm)
    first = date_of(START // DAY_MS)
    shop = Shop(Period(first, first + timedelta(days - 1)), play.tables(reached, stay, bought), harmful=set(harm))
    for hazard in HAZARDS:
        struck = (play.met(hazard, reached, stay) & (play.page != THANKS)).any(axis=1)
        without = play.outcome({key: chance for key, chance in harm.items() if key != hazard.key})[2]
        shop.effects[hazard.key] = 100 * (bought[struck].sum() - without[struck].sum()) / max(1, struck.sum())
    return shop


class _Play:
    """Arrays by visit and step. Device, channel, entry page and the hour sway both what is met and who buys."""

    def __init__(self, rng: np.random.Generator, visitors: Columns, hidden: bool) -> None:
        self.rng, self.visitors = rng, visitors
        count = len(visitors["time"])
        self.shape = shape = (count, STEPS)
        entry = rng.choice(BROWSING, count, p=zipf(BROWSING, rng.uniform(0.5, 1.5)))
        channel = np.unique(visitors["channel"].names, return_inverse=True)[1][visitors["channel"].codes]
        phone = ~visitors["device"].where("Desktop")
        evening = np.sin(visitors["time"] / HOUR_MS * np.pi / 12)
        sways = rng.normal(0, 0.3, BROWSING)[entry] + rng.normal(0, 0.3, 6)[channel] + 0.2 * evening
        # No one can see how keen a visitor is. The keen look at more pages, so they meet more, and they buy more.
        keen = rng.normal(0, 0.9, count) - sways - rng.uniform(0.3, 1) * phone + rng.uniform(-1.8, 0.3)
        browsed = rng.geometric(1 / (1.2 + _chance(keen)), count).clip(1, STEPS - 3)
        funnel = np.cumprod(rng.random((count, 3)) < _chance(keen[:, None] + [-0.3, 0.8, 0.8]), axis=1).sum(axis=1)
        step = np.arange(STEPS)
        self.page = np.where(step < browsed[:, None], rng.integers(0, BROWSING, shape), CART + step - browsed[:, None])
        self.page = np.where(step == 0, entry[:, None], self.page.clip(0, THANKS))
        self.planned = step < (browsed + funnel)[:, None]
        self.stay = (rng.lognormal(9.8, 0.7, shape) * np.exp(0.2 * keen[:, None])).clip(2000, 400_000).astype(int)
        sees_all = visitors["browser"].where("Chrome") & ~visitors["os"].where("iOS")
        self.dice, self.onset, self.strikes, self.measured = {}, {}, {}, {}
        prone = rng.normal(0, 0.7, count)
        for hazard in (*HAZARDS, AFTERWARDS):
            kind, wide = hazard.key[0], len(hazard.pages) > 2
            odds = rng.uniform(-3.8, -2) + 1.2 * (not wide) + sways + rng.uniform(0, 1.5) * phone
            # Some visitors have a slow line or a slow phone throughout.
            prone = prone if hidden else rng.normal(0, 0.7, count)
            odds = (odds + prone)[:, None] + rng.normal(0, 0.3, len(PAGES))[self.page]
            measured = np.isin(self.page, hazard.pages) & (sees_all[:, None] | (kind not in ("cls", "script")))
            if kind == "inp":  # only those who click have one
                measured &= rng.random(shape) < _chance(keen[:, None] + 0.5)
            self.measured[hazard.key], self.strikes[hazard.key] = (
                measured,
                measured & (rng.random(shape) < _chance(odds)),
            )
            self.onset[hazard.key] = rng.exponential(15_000 if hazard.late else 100, shape).astype(int)
            self.dice[hazard.key] = rng.random(shape)

    def met(self, hazard: Hazard, reached: np.ndarray, stay: np.ndarray) -> np.ndarray:
        return reached & self.strikes[hazard.key] & (self.onset[hazard.key] < stay)

    def outcome(self, harm: dict[Key, float]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which steps are reached, how long each lasts, and who buys."""
        quits = np.zeros(self.shape, dtype=bool)
        for hazard in (hazard for hazard in HAZARDS if hazard.key in harm):
            quits |= self.met(hazard, self.planned, self.stay) & (self.dice[hazard.key] < harm[hazard.key])
        reached = self.planned & (np.cumsum(quits, axis=1) - quits == 0)
        return reached, self.stay, (reached & (self.page == THANKS)).any(axis=1)

    def tables(self, reached: np.ndarray, stay: np.ndarray, bought: np.ndarray) -> dict:
        elapsed = np.cumsum(stay, axis=1) - stay
        entry = Texts(PAGES, self.page[:, 0])

        def rows(where: np.ndarray, delay: np.ndarray | int = 0) -> Columns:
            visit, step = np.nonzero(where)
            page, since = Texts(PAGES, self.page[where]), (elapsed + delay)[where]
            columns = pick(self.visitors | {"entry_page": entry, "entry_route": entry}, visit)
            return columns | {"time": columns["time"] + since, "elapsed": since, "view": step + 1} | _at(page)

        views, buys = rows(reached), rows(reached & (self.page == THANKS), 50)
        views |= {"position": views["view"], "entry": views["view"] == 1}
        views["bounce"] = (views["view"] == 1).astype(int) - (views["view"] == 2)
        paid = {"custom": "true", "event": "'Buy'", "amount": "50", "currency": "'EUR'"}
        tables = {ACTIONS: [(views, {}), (buys | {"position": buys["view"] + 1}, paid)]}
        vitals = {"engaged": stay[reached]}
        for hazard in (*HAZARDS, AFTERWARDS):
            (kind, name), met, measured = hazard.key, self.met(hazard, reached, stay), self.measured[hazard.key]
            if name is None:
                good, poor = {"lcp": (1800, 5200), "inp": (120, 700), "cls": (0.02, 0.4)}[kind]
                values = np.where(met, poor, good) * self.rng.uniform(0.8, 1.3, self.shape)
                vitals[kind] = np.where(measured, values, np.nan)[reached]
                continue
            happened = reached & measured if kind == "endpoint" else met
            table, formulas = {
                "endpoint": (REQUESTS, {"kind": "'api'", "endpoint": f"'{name}'", "duration": "150"}),
                "error": (ERRORS, {"error_group": f"'{name}'", "occurrences": "1"}),
                "script": (BLOCKING, {"host": f"'{name}'", "blocked": "400"}),
            }[kind]
            columns = rows(happened, self.onset[hazard.key]) | {"status": np.where(met, 503, 200)[happened]}
            tables.setdefault(table, []).append((columns, formulas))
        return tables | {VIEWS: [(views | vitals, {})]}


def _at(page: Texts) -> Columns:
    return {"page": page, "route": page}


def _chance(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds))
