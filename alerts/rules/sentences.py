"""Rules and verdicts in words."""

from alerts.channels.message import one_line
from alerts.models import Rule
from alerts.rules.verdicts import Verdict
from alerts.wording import duration_text
from raah.stats import dimensions
from raah.stats.query import Did, Filter
from raah.stats.values import format_value, value_name

OPERATORS = {
    "is": "is",
    "is_not": "is not",
    "contains": "contains",
    "not_contains": "does not contain",
    "matches": "matches",
}


def describe(rule: Rule) -> str:
    label, window = rule.measure.label, duration_text(rule.window)
    limits = [(way, limit) for way in ("above", "below") if (limit := getattr(rule, way)) is not None]
    if rule.kind == Rule.Kind.THRESHOLD:
        test = " or ".join(f"{way} {format_value(limit, rule.measure.unit)}" for way, limit in limits)
        condition = f"{label} {test} over {window}"
    elif rule.kind == Rule.Kind.CHANGE:
        condition = f"{label} {' or '.join(f'{limit:g}% {way}' for way, limit in limits)} earlier weeks, over {window}"
    else:
        condition = f"No {label.lower()} for {window}" if rule.kind == Rule.Kind.SILENCE else "A new or returning error"
    return condition + _where(rule)


def summary(rule: Rule, verdict: Verdict) -> str:
    if rule.kind == Rule.Kind.NEW_ERROR:
        return _errors(rule, verdict)
    value, limit, usual = (
        format_value(figure, rule.measure.unit) for figure in (verdict.value, verdict.threshold, verdict.usual)
    )
    opening = f"{rule.measure.label}: {value} in the last {duration_text(rule.window)}{_where(rule)}."
    if verdict.usual:
        return f"{opening} The usual value is {usual}."
    if rule.kind == Rule.Kind.SILENCE:
        return opening
    if not verdict.bad:
        return f"{opening} The limit is {limit}."
    return f"{opening} That is {'above' if verdict.is_high else 'below'} the limit of {limit}."


def _errors(rule: Rule, verdict: Verdict) -> str:
    if not verdict.bad:
        return f"No further error has appeared or returned in {duration_text(rule.window)}."
    named = verdict.extra["error_groups"]
    lines = [f"{'Returned' if group['returned'] else 'New'}: {one_line(group['title'])}" for group in named]
    return "\n".join(lines + [f"And {verdict.samples - len(named):,} more."] * (verdict.samples > len(named)))


def _where(rule: Rule) -> str:
    return f", where {' and '.join(map(_filter, rule.conditions))}" if rule.filters else ""


def _filter(one: Filter) -> str:
    match = one.match if isinstance(one, Did) else one
    values = [value_name(match.dimension, value)[:100] for value in match.values[:5]] + ["…"] * (len(match.values) > 5)
    test = f"{dimensions.find(match.dimension).label} {OPERATORS[match.operator]} {' or '.join(values)}"
    if isinstance(one, Did):
        return f"{test} at {'no' if one.negated else 'some'} point of the visit"
    return test
