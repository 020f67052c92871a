"""Rules and verdicts in words."""

from alerts.channels.message import one_line
from alerts.models import Rule
from alerts.rules.verdicts import Verdict
from raah.stats.phrases import filter_text
from raah.stats.values import duration_text, format_value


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
    conditions = [filter_text(one, most_values=5, longest=100) for one in rule.conditions]
    return f", where {' and '.join(conditions)}" if conditions else ""
