"""Cases for explain: a site's traffic in a period and its baseline, with or without something planted in it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from benchmarks.planted.audience import Audience
from benchmarks.planted.rows import DAY_MS, HOUR_MS, Columns, Texts, choose, pick, store, zipf
from raah.projects.models import Project
from raah.stats.query import Period
from raah.store.tables import ACTIONS, ERRORS, REQUESTS, VIEWS

START = 20_522 * DAY_MS  # 2026-03-10
METRICS = ("duration_p95", "duration_p75", "lcp_p75", "error_rate", "bounce_rate", "pageviews", "errors")
CAUSES = ("single", "pair", "two causes", "release", "mix")
NO_CAUSES = ("nothing", "everywhere", "one heavy visitor", "harmless release")
DIMENSIONS = ("isp", "country", "region", "browser", "os", "device", "page", "utm_campaign", "endpoint", "host")
PAGES = ["/", "/pricing", "/cart", "/search", *(f"/articles/{word}" for word in "abcdefghijklmnop")]
ENDPOINTS = [f"api.example.com/{name}" for name in ("user", "search", "cart", "items", "price", "stock")]
ENDPOINTS += [f"{host}.example.net/{name}" for host in ("ads", "chat", "maps") for name in ("load", "send")]
# A plant must move the metric by this much, and each of two causes must have this part in that.
MIN_MOVE, MIN_PART = 0.1, 0.25

Segment = dict[str, str]


@dataclass
class Incident:
    metric: str
    scenario: str
    period: Period
    rows: Columns  # with `now` and `before`, `copies` (how often the row happens) and `value`
    planted: list[Segment] = field(default_factory=list)

    def matching(self, segment: Segment) -> np.ndarray:
        return np.logical_and.reduce([self.rows[name].where(value) for name, value in segment.items()])

    def measure(self, rows: np.ndarray, changed: Columns | None = None) -> float:
        columns = self.rows | (changed or {})
        values = np.repeat(columns["value"][rows], columns["copies"][rows])
        if self.metric in ("pageviews", "errors"):
            return float(values.sum())
        if not len(values):
            return np.nan
        return float(np.percentile(values, int(self.metric[-2:])) if "_p" in self.metric else values.mean())

    def store(self, project: Project) -> None:
        rows = pick(self.rows, np.repeat(np.arange(len(self.rows["time"])), self.rows["copies"]))
        if self.scenario != "one heavy visitor":
            copies = self.rows["copies"]
            rows["visit"] ^= (np.arange(copies.sum()) - np.repeat(np.cumsum(copies) - copies, copies)) << 55
        value, ones = rows["value"], np.ones(len(rows["time"]), dtype=int)
        rows |= {"route": rows["page"], "entry_route": rows["entry_page"], "entry_release": rows["release"]}
        if self.metric.startswith("duration"):
            store(project, REQUESTS, rows | {"duration": value, "ttfb": value - rows["usual"] / 2}, kind="'api'")
        elif self.metric == "error_rate":
            store(project, REQUESTS, rows | {"status": np.where(value, 503, 200)}, kind="'api'")
        elif self.metric == "lcp_p75":
            store(project, VIEWS, rows | {"lcp": value, "view": np.arange(len(value))})
        else:
            store(project, ACTIONS, rows | {"entry": rows["view"] == 1, "bounce": value * ones})
            if self.metric == "errors":
                store(project, ERRORS, pick(rows | {"occurrences": ones}, value > 0))


def make_incident(seed: int, metric: str, scenario: str, visits: int = 0) -> Incident:
    rng = np.random.default_rng(seed)
    while True:
        maker = _Maker(rng, metric, scenario, visits or int(np.exp(rng.uniform(np.log(2500), np.log(12_000)))))
        if any(maker.plant() for _ in range(60)):
            return maker.incident


class _Maker:
    def __init__(self, rng: np.random.Generator, metric: str, scenario: str, visits: int) -> None:
        self.rng, self.metric, self.scenario = rng, metric, scenario
        self.is_timing, self.is_request = "_p" in metric, metric.startswith("duration") or metric == "error_rate"
        # A day against the day before, or some hours against the hours before, with yesterday's stored too
        length = int(rng.choice([DAY_MS, DAY_MS, 2 * HOUR_MS, 4 * HOUR_MS]))
        start = START + (0 if length == DAY_MS else int(rng.integers(4, 20)) * HOUR_MS)
        audience = Audience(rng)
        days = [audience.arrive(start - length - back, start + length - back, 2 * visits) for back in (0, DAY_MS)]
        rows = self._rows(days[0] if length == DAY_MS else _joined(*days))
        rows |= {"now": rows["time"] >= start, "before": (start - length <= rows["time"]) & (rows["time"] < start)}
        period = Period(*(datetime.fromtimestamp(ms / 1000, UTC) for ms in (start, start + length)))
        self.incident = Incident(metric, scenario, period, rows)
        self.rows = rows
        self._chance, self._rounding = rng.random(len(rows["time"])), rng.random(len(rows["time"]))
        rows |= self._outcome(1, 1)

    def plant(self) -> bool:
        """False if the drawn plant would not move the metric enough."""
        rng, rows, incident = self.rng, self.rows, self.incident
        if self.scenario in NO_CAUSES:
            self._plant_no_cause()
            return True
        if self.scenario == "release" or rng.random() < 0.2:
            self._roll_out()
        segments = self._segments()
        masks = [incident.matching(segment) & rows["now"] for segment in segments]
        if not all(0.01 <= mask.sum() / rows["now"].sum() <= 0.6 for mask in masks) or self._overlap(masks):
            return False
        factors = [np.where(mask, self._strength(), 1) for mask in masks]
        if self.scenario == "mix":
            # A shift toward a segment that was always worse than the rest
            worse = np.where(incident.matching(segments[0]), 4 if self.metric == "error_rate" else 2, 1)
            untouched, changes = self._outcome(worse, 1), [self._outcome(worse, factors[0] + masks[0])]
            changed = changes[0]
        else:
            untouched, changes = {}, [self._struck(factor) for factor in factors]
            changed = self._struck(np.prod(factors, axis=0))
        usual, value, *alone = (incident.measure(rows["now"], one) for one in (untouched, changed, *changes))
        moved = min(value / usual, value / incident.measure(rows["before"], changed)) - 1
        if moved < MIN_MOVE or min(alone) - usual < MIN_PART * (value - usual):
            return False
        rows |= changed
        incident.planted = segments
        return True

    def _plant_no_cause(self) -> None:
        rng, rows = self.rng, self.rows
        if self.scenario == "harmless release":
            self._roll_out()
        if self.scenario == "everywhere" or (self.scenario == "harmless release" and rng.random() < 0.5):
            if self.is_timing and rng.random() < 0.4:
                rows["value"] = rows["value"] + rows["now"] * np.median(rows["value"]) * rng.uniform(0.3, 2)
            else:
                rows |= self._struck(np.where(rows["now"], rng.uniform(1.2, 1.6 if "bounce" in self.metric else 3), 1))
        if self.scenario == "one heavy visitor":
            own = rows["visit"] == rng.choice(rows["visit"][rows["now"]])
            copies = rng.uniform(0.05, 0.2) * rows["now"].sum() / own.sum()
            rows |= self._outcome(np.where(own, 30, 1), np.where(own & (self.metric != "bounce_rate"), copies, 1))

    def _strength(self) -> float:
        low, high = {"bounce_rate": (1.4, 3), "error_rate": (3, 40), "errors": (3, 30)}.get(self.metric, (1.5, 8))
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def _struck(self, factor: np.ndarray) -> Columns:
        return self._outcome(1, factor) if self.metric == "pageviews" else self._outcome(factor, 1)

    def _outcome(self, factor: np.ndarray | float, copies: np.ndarray | float) -> Columns:
        level = self.rows["usual"] * factor
        value = level if self.is_timing else (self._chance < level).astype(int)
        if self.metric == "pageviews":
            value = np.ones(len(level), dtype=int)
        # A visit is copied whole.
        return {"value": value, "copies": (copies + self._rounding[self.rows["number"]]).astype(int)}

    def _roll_out(self) -> None:
        reached = self.rng.random(self.rows["number"].max() + 1) < self.rng.uniform(0.15, 0.6)
        self.rows["release"] = Texts(["1.0", "1.1"], (reached[self.rows["number"]] & self.rows["now"]).astype(int))

    def _segments(self) -> list[Segment]:
        rng = self.rng
        if self.scenario == "release":
            return [{"release": "1.1"} | (self._segment(1) if rng.random() < 0.3 else {})]
        sizes = {"pair": [2], "two causes": rng.choice([1, 1, 2], 2)}.get(self.scenario, [1])
        return [self._segment(size) for size in sizes]

    def _segment(self, size: int) -> Segment:
        """The values of a random row. Each of a pair's must narrow it, or the pair would not be the simplest name."""
        rng, rows = self.rng, self.rows
        while True:
            row = rng.choice(np.flatnonzero(rows["now"]))
            names = rng.choice([name for name in DIMENSIONS if name in rows], size, replace=False)
            segment = {str(name): rows[name].names[rows[name].codes[row]] for name in names}
            both = self.incident.matching(segment).sum()
            wider = [self.incident.matching({name: value}).sum() for name, value in segment.items()]
            if all(segment.values()) and (size == 1 or both <= 0.75 * min(wider)):
                return segment

    @staticmethod
    def _overlap(masks: list[np.ndarray]) -> bool:
        return len(masks) == 2 and (masks[0] & masks[1]).sum() > 0.5 * min(mask.sum() for mask in masks)

    def _rows(self, visits: Columns) -> Columns:
        """Each row's `usual` is its timing, or its chance. A visit's rows are alike, and a few visits are long."""
        rng, count = self.rng, len(visits["time"])
        views = np.ones(count, dtype=int) if self.metric == "bounce_rate" else rng.zipf(2.3, count).clip(1, 40)
        number = np.repeat(np.arange(count), views)
        view = np.arange(len(number)) - np.repeat(np.cumsum(views) - views, views) + 1
        page = Texts(PAGES, rng.choice(len(PAGES), len(number), p=zipf(len(PAGES), rng.uniform(0.8, 1.5))))
        rows = pick(visits, number) | {"number": number, "view": view, "page": page}
        rows |= {"entry_page": page[np.arange(len(view)) - view + 1], "release": Texts(["1.0"], 0 * view)}
        if self.is_request:
            rows = pick(rows, np.repeat(np.arange(len(view)), rng.integers(1, 4, len(view))))
            calls = rng.dirichlet(12 * zipf(len(ENDPOINTS), 0.7), len(PAGES))
            endpoint = choose(rng, calls[rows["page"].codes])
            hosts = sorted({name.partition("/")[0] for name in ENDPOINTS})
            host = np.array([hosts.index(name.partition("/")[0]) for name in ENDPOINTS])[endpoint]
            rows |= {"endpoint": Texts(ENDPOINTS, endpoint), "host": Texts(hosts, host)}
        spreads = {"country": 0.2, "isp": 0.15, "device": 0.2, "page": 0.15, "endpoint": 0.4}
        logs = sum(
            rng.normal(0, spread, len(rows[name].names))[rows[name].codes]
            for name, spread in spreads.items()
            if name in rows
        )
        logs += 0.08 * np.sin(rows["time"] / HOUR_MS * np.pi / 12)  # the daily load
        if self.is_timing:
            logs += rng.normal(0, 0.35, count)[rows["number"]] + rng.normal(0, rng.uniform(0.3, 0.6), len(logs))
            return rows | {"usual": np.exp(logs) * (1800 if self.metric == "lcp_p75" else 180)}
        if self.metric == "bounce_rate":
            return rows | {"usual": np.exp(logs / 2) * rng.uniform(0.2, 0.4)}
        return rows | {"usual": np.exp(logs + rng.normal(0, 0.8, count)[rows["number"]]) * rng.uniform(0.003, 0.025)}


def _joined(one: Columns, other: Columns) -> Columns:
    return {
        name: Texts(column.names, np.r_[column.codes, other[name].codes])
        if isinstance(column, Texts)
        else np.r_[column, other[name]]
        for name, column in one.items()
    }
