"""Explanations in plain sentences. They hold visitors' text, which whoever shows them must escape."""

from raah.stats.explain.findings import Cause, Explanation, Phase, Segment
from raah.stats.metrics import Metric
from raah.stats.values import format_value, value_name

_PHRASES = {
    "endpoint": "{}",
    "host": "{}",
    "page": "the page {}",
    "route": "the route {}",
    "entry_page": "visits that began at {}",
    "release": "release {}",
    "utm_campaign": "the campaign {}",
    "source": "the source {}",
    "browser": "{}",
    "os": "{}",
    "device": "{}",
    "isp": "{}",
    "region": "{}",
    "country": "{}",
}
_JOINS = {"release": "in", "browser": "in", "region": "in", "country": "in", "utm_campaign": "from", "source": "from"}
PHASES = {
    "dns": "the DNS look-up",
    "tcp": "connecting",
    "tls": "the TLS handshake",
    "ttfb": "waiting for the first byte",
    "download": "the download",
    "load_delay": "the delay before the main element loads",
    "load_duration": "loading the main element",
    "render_delay": "rendering",
    "input_delay": "the delay before the page reacts",
    "processing": "running event handlers",
    "presentation_delay": "painting the result",
}


def segment_name(segment: Segment) -> str:
    """As in "api.example.com/cart on Example Net"."""
    first, *others = (name for name in _PHRASES if name in segment)
    phrases = {name: _PHRASES[name].format(value_name(name, value)) for name, value in segment.items()}
    return phrases[first] + "".join(f" {_JOINS.get(name, 'on')} {phrases[name]}" for name in others)


def segment_heading(segment: Segment) -> str:
    """With a capital, unless it starts with a value, which keeps its spelling."""
    name, first = segment_name(segment), next(name for name in _PHRASES if name in segment)
    return name if _PHRASES[first] == "{}" else name[0].upper() + name[1:]


def summary(found: Explanation, metric: Metric) -> str:
    if found.verdict == "no_data":
        lacking = "this period" if found.value is None or found.baseline else "the baseline"
        return f"{metric.label} has no data in {lacking}, so there is nothing to compare."
    if (
        format_value(found.baseline or 0, metric.unit) == format_value(found.value or 0, metric.unit)
        and not found.causes
    ):
        return f"{metric.label} stayed at {format_value(found.value, metric.unit)}."
    moved = f"{metric.label} {_moved(found.baseline, found.value, metric.unit)}."
    if found.verdict == "causes":
        return _releases(found, metric) + moved
    if found.verdict == "noise":
        return f"{moved} That is noise: chance alone gives changes of this size."
    if found.verdict == "usual":
        return f"{moved} That is usual: it did much the same a {found.cycle} earlier."
    where = "The change is everywhere: no segment stands out."
    if found.verdict == "unclear":
        where = "No segment stands out: the change is everywhere, or there is too little data to place it."
    return f"{_releases(found, metric)}{moved} {where}{_phase(found.phase)}"


def sentence(cause: Cause, metric: Metric, cycle: str | None) -> str:
    opening, name, unit = f"{cause.share:.0f}% of that is", segment_name(cause.segment), metric.unit
    if cause.kind == "mix":
        before, now = (format_value(part, "percent") for part in (cause.baseline_traffic, cause.traffic))
        way = "toward" if (cause.traffic or 0) > (cause.baseline_traffic or 0) else "away from"
        level = format_value(cause.baseline if cause.value is None else cause.value, unit)
        return f"{opening} a shift of traffic {way} {name}, which is at {level} and went from {before} to {now} of it."
    if "release" in cause.segment and not cause.baseline:
        text = f"{opening} {name}, which is new and at {format_value(cause.value, unit)}."
    else:
        text = f"{opening} {name}, which {_moved(cause.baseline, cause.value, unit)}."
    return text + _phase(cause.phase) + f" It did much the same a {cycle} earlier." * cause.recurring


def _releases(found: Explanation, metric: Metric) -> str:
    """A release that reached everyone has nothing to be compared with, yet it is the first thing to look at."""
    named = any("release" in cause.segment for cause in found.causes)
    if named or not found.new_releases or not metric.lower_is_better:
        return ""
    *others, last = sorted(found.new_releases)
    return f"Releases {', '.join(others)} and {last} went out. " if others else f"Release {last} went out. "


def _moved(before: float | None, now: float | None, unit: str) -> str:
    verb = "rose" if (now or 0) > (before or 0) else "fell"
    return f"{verb} from {format_value(before or 0, unit)} to {format_value(now or 0, unit)}"


def _phase(phase: Phase | None) -> str:
    if phase is None:
        return ""
    return f" The phase that moved is {PHASES[phase.name]}: its mean {_moved(phase.baseline, phase.value, 'ms')}."
