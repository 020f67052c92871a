"""Every metric, declared once, as a formula over the measures of raah.store.measures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from raah.stats.dimensions import unknown_name
from raah.stats.families import ENGAGEMENT, ENTRIES, FAULTS, MAIN_THREAD, NETWORK, TRAFFIC, VITAL_FAMILIES, Family
from raah.store.tables import PHASES, VITAL_PARTS, VITALS

Unit = Literal["count", "number", "percent", "seconds", "ms", "score", "bytes", "money"]
PERCENTILES = (50, 75, 90, 95, 99)


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    description: str
    unit: Unit
    family: Family
    shape: Literal["count", "sum", "ratio", "percentile"]
    # A count's measure; a sum's measure and its number of values; a ratio's top and bottom; a percentile's sketch
    measures: tuple[str, ...]
    samples: str  # the metric that counts what this one rests on
    factor: float = 1  # a ratio's multiplier, or a percentile's level from 0 to 1
    lower_is_better: bool = False

    @property
    def without_data(self) -> int | None:
        return 0 if self.shape == "count" else None


def _count(name: str, label: str, description: str, family: Family, measure: str = "", bad: bool = False) -> Metric:
    return Metric(name, label, description, "count", family, "count", (measure or name,), name, lower_is_better=bad)


def _ratio(
    name: str,
    label: str,
    description: str,
    unit: Unit,
    family: Family,
    formula: str,
    samples: str,
    factor: float = 1,
    bad: bool = False,
) -> Metric:
    return Metric(name, label, description, unit, family, "ratio", tuple(formula.split(" / ")), samples, factor, bad)


def _percentiles(name: str, label: str, what: str, unit: Unit, family: Family, samples: str) -> Iterator[Metric]:
    for level in PERCENTILES:
        yield Metric(
            f"{name}_p{level}",
            f"{label} p{level}",
            f"{what} {level} % of the samples are at or below this value.",
            unit,
            family,
            "percentile",
            (f"{name}_sketch",),
            samples,
            level / 100,
            lower_is_better=True,
        )


def _mean(name: str, label: str, description: str, family: Family, samples: str) -> Metric:
    formula = f"{name}_total / {name}_samples"
    return _ratio(f"{name}_avg", label, description, "ms", family, formula, samples, bad=True)


# fmt: off
_TRAFFIC = (
    _count("visitors", "Visitors",
           "People, told apart by address and browser within one day. Several days give the sum of daily visitors.",
           TRAFFIC),
    _count("visits", "Visits", "Runs of actions. A visit ends after 30 idle minutes, or at midnight.", TRAFFIC),
    _count("pageviews", "Page views", "Pages loaded or navigated to.", TRAFFIC),
    _count("events", "Events", "Custom events.", TRAFFIC),
    _count("entries", "Entries", "Visits whose first action matches; by page, those that entered there.", ENTRIES),
    _ratio("bounce_rate", "Bounce rate", "The share of visits with one page view and no custom event.",
           "percent", ENTRIES, "bounces / entries", "entries", 100, bad=True),
    _ratio("visit_duration", "Visit duration", "The mean time from a visit's first action to its last.",
           "seconds", ENTRIES, "visit_ms / entries", "entries", 0.001),
    _ratio("views_per_visit", "Views per visit", "The mean number of page views in a visit.",
           "number", ENTRIES, "pageviews / entries", "entries"),
    _count("engaged_views", "Engaged views", "Page views that reported engagement.", ENGAGEMENT, "engaged_samples"),
    _ratio("engaged_time", "Engaged time", "The mean time for which a page was visible and in use.",
           "seconds", ENGAGEMENT, "engaged_total / engaged_samples", "engaged_views", 0.001),
    _ratio("scroll_depth", "Scroll depth", "How far down a page people got, on average.",
           "percent", ENGAGEMENT, "scroll_total / scroll_samples", "engaged_views"),
    # Its bottom comes from the same query without the parts that name the conversion.
    _ratio("conversion_rate", "Conversion rate", "The share of visits that did the chosen event or action.",
           "percent", TRAFFIC, "visits / visits", "visits", 100),
    Metric("revenue", "Revenue", "The sum of custom events' revenue, in one currency.",
           "money", TRAFFIC, "sum", ("revenue", "payments"), "events"),
)

_REQUESTS = (
    _count("requests", "Requests", "Documents, API calls and third-party scripts.", NETWORK, "duration_samples"),
    _count("request_views", "Views with requests", "Page views that made a matching request.", NETWORK),
    _count("requests_with_status", "Requests with a status", "Requests whose outcome is known.", NETWORK, "judged"),
    Metric("bytes", "Bytes", "Bytes transferred, where the browser tells.",
           "bytes", NETWORK, "sum", ("size_total", "size_samples"), "bytes_samples", lower_is_better=True),
    _count("bytes_samples", "Requests with a size", "Requests whose size is known.", NETWORK, "size_samples"),
    _ratio("error_rate", "Error rate",
           "Network failures, statuses from 500 up and requests marked as failed, of those with a known outcome.",
           "percent", NETWORK, "failures / judged", "requests_with_status", 100, bad=True),
    _ratio("client_error_rate", "Client error rate", "Statuses 400 to 499, of the requests with a known outcome.",
           "percent", NETWORK, "client_failures / judged", "requests_with_status", 100, bad=True),
    *_percentiles("duration", "Duration", "A request's whole time.", "ms", NETWORK, "requests"),
    _mean("duration", "Mean duration", "The mean of requests' whole time.", NETWORK, "requests"),
)

_SCRIPTS_AND_ERRORS = (
    Metric("blocking_time", "Blocking time", "The total time for which scripts held the main thread.",
           "ms", MAIN_THREAD, "sum", ("blocked_total", "blocked_samples"), "blocking_views", lower_is_better=True),
    _count("blocking_views", "Blocked views", "Page views on which a script held the main thread.", MAIN_THREAD,
           bad=True),
    _count("errors", "Errors", "Uncaught errors and rejections, without known noise.", FAULTS, bad=True),
    _count("error_visits", "Visits with errors", "Visits that met an error, counted on each day.", FAULTS, bad=True),
)
# fmt: on

_VITAL_MEANINGS = {
    "lcp": "Largest Contentful Paint: how long the main content takes to appear.",
    "inp": "Interaction to Next Paint: how long the page takes to react to a click or a key.",
    "cls": "Cumulative Layout Shift: how much the page moves while it is read.",
    "fcp": "First Contentful Paint: how long anything takes to appear.",
    "ttfb": "Time to First Byte: how long the server takes to start answering.",
}
_PART_LABELS = {"ttfb": "first byte", "load_duration": "load time"}
_PHASE_MEANINGS = {
    "dns": ("DNS", "Looking up the host."),
    "tcp": ("TCP", "Opening the connection."),
    "tls": ("TLS", "Securing the connection."),
    "ttfb": ("Waiting", "Waiting for the answer's first byte."),
    "download": ("Download", "Receiving the answer."),
}


def _vital(name: str) -> Iterator[Metric]:
    family, label, samples = VITAL_FAMILIES[name], name.upper(), f"{name}_samples"
    unit: Unit = "score" if name == "cls" else "ms"
    good, poor = (f"{limit}{' ms' * (unit == 'ms')}" for limit in VITALS[name])
    yield from _percentiles(name, label, _VITAL_MEANINGS[name], unit, family, samples)
    yield _count(samples, f"{label} samples", f"Page views that reported {label}.", family)
    for rating, bound in (("good", f"up to {good}"), ("poor", f"above {poor}")):
        meaning, formula = f"The share of {label} samples {bound}.", f"{name}_{rating} / {samples}"
        title = f"{rating.title()} {label}"
        yield _ratio(f"{name}_{rating}", title, meaning, "percent", family, formula, samples, 100, rating == "poor")
    meaning = f"Page views whose {label} is above {good}."
    yield _count(f"{name}_slow_views", f"Views short of good {label}", meaning, family, f"{name}_slow", bad=True)
    meaning = f"Visitors with a page view whose {label} is above {good}, counted on each day."
    yield _count(f"{name}_slow_visitors", f"Visitors short of good {label}", meaning, family, bad=True)
    for part in VITAL_PARTS.get(name, ()):
        words = _PART_LABELS.get(part, part.replace("_", " "))
        yield _mean(
            f"{name}_{part}", f"{label} {words}", f"The mean part of {label} spent on {words}.", family, samples
        )


def _phase(phase: str) -> Iterator[Metric]:
    (label, meaning), name = _PHASE_MEANINGS[phase], f"phase_{phase}"
    yield from _percentiles(name, label, meaning, "ms", NETWORK, f"{name}_samples")
    yield _mean(name, f"Mean {label}", f"{meaning} The mean of the known values.", NETWORK, f"{name}_samples")
    yield _count(f"{name}_samples", f"{label} samples", "Requests for which the browser tells this phase.", NETWORK)


METRICS = {
    metric.name: metric
    for metric in (
        *_TRAFFIC,
        *(metric for vital in VITALS for metric in _vital(vital)),
        *_REQUESTS,
        *(metric for phase in PHASES for metric in _phase(phase)),
        *_SCRIPTS_AND_ERRORS,
    )
}


def find(name: str) -> Metric:
    if name not in METRICS:
        raise unknown_name("metric", name, list(METRICS))
    return METRICS[name]
