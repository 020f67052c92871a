"""Writes the one statement that answers a query: each read gives measures by key, and their sums give the metrics."""

from collections.abc import Iterable

from raah.stats import dimensions, metrics
from raah.stats.families import ENTRIES, TRAFFIC, Family
from raah.stats.metrics import Metric
from raah.stats.planner import Part, Read
from raah.stats.query import Match, Query
from raah.store.measures import MEASURES, SKETCH, Measure

# The visits among which conversions are counted
_CHANCES = "m_chances"


def parts_of(query: Query) -> list[Part]:
    needs: dict[Family, dict[str, str]] = {}
    for metric in map(metrics.find, query.metrics):
        names = (metric.family.presence, *metric.measures)
        needs.setdefault(metric.family, {}).update({_alias(metric.family, name): name for name in names})
    parts = [Part(family, query.dimensions, query.filters, measures) for family, measures in needs.items()]
    if "conversion_rate" in query.metrics:
        filters = [one for one in query.filters if isinstance(one, Match) and not _names_conversion(one.dimension)]
        shared = [name for name in query.dimensions if not _names_conversion(name)]
        parts.append(Part(TRAFFIC, shared, filters, {_CHANCES: "visits"}))
    return parts


def statement(query: Query, parts: list[Part], reads: list[Read], keep_empty_rows: bool) -> str:
    """Selects the query's dimensions, then its metrics, unsorted."""
    measures = {alias: MEASURES[part.family.table][name] for part in parts for alias, name in part.measures.items()}
    keys = _keys(query, query.dimensions)
    gaps = _gaps(reads)
    formulas = [_unless_unknown(query, metrics.find(name), gaps) for name in query.metrics]
    selected = f"SELECT {', '.join([*keys, *formulas])}"
    if len(reads) == 1 and not reads[0].raw:
        # Planning takes most of such a query's time, and is quicker with no subquery.
        sql = f"WITH {_columns(query, reads[0], measures, gaps)} {selected} FROM {reads[0].source}"
    else:
        sql = f"{selected} FROM ({' UNION ALL '.join(_select(query, read, measures, gaps) for read in reads)})"
    if keys:
        sql += f" GROUP BY {', '.join(keys)}"
    # A row of actions always counts one.
    none_empty = [part.family for part in parts] == [TRAFFIC] and not any(read.imported for read in reads)
    if keys and not (keep_empty_rows or none_empty):
        families = dict.fromkeys(part.family for part in parts)
        present = " OR ".join(f"sum({_alias(family, family.presence)}) > 0" for family in families)
        # Unlike HAVING, QUALIFY lets a window function see the rows that it drops.
        sql += f" {'QUALIFY' if _spreads_chances(query) else 'HAVING'} {present}"
    return sql


def rank(name: str, reads: list[Read]) -> str:
    """What to sort by in place of a count that imported totals do not know for every row; else empty."""
    metric = metrics.METRICS.get(name)
    if (
        not metric
        or metric.shape != "count"
        or (alias := _alias(metric.family, metric.measures[0])) not in _gaps(reads)
    ):
        return ""
    return f"sum(if({alias}_gap, {_alias(metric.family, metric.family.presence)}, {alias}))"


def percentile(sketch: str, level: float) -> str:
    return f"ifNotFinite(toFloat64(quantileBFloat16Merge({level})({sketch})), NULL)"


def _alias(family: Family, measure: str) -> str:
    # Both families over the actions count page views, each in its own way.
    return f"m_entry_{measure}" if family is ENTRIES else f"m_{measure}"


def _names_conversion(dimension: str) -> bool:
    return dimensions.find(dimension).of_custom_events


def _spreads_chances(query: Query) -> bool:
    return "conversion_rate" in query.metrics and any(map(_names_conversion, query.dimensions))


def _keys(query: Query, names: Iterable[str]) -> list[str]:
    return [f"k{query.dimensions.index(name)}" for name in names]


def _gaps(reads: list[Read]) -> list[str]:
    return sorted({alias for read in reads for alias in read.gaps})


def _columns(query: Query, read: Read, measures: dict[str, Measure], gaps: list[str]) -> str:
    keys = [f"{read.keys.get(name, repr(''))} AS k{index}" for index, name in enumerate(query.dimensions)]
    values = [f"{read.values.get(alias, measure.nothing)} AS {alias}" for alias, measure in measures.items()]
    values += [f"toBool({read.gaps.get(alias, 'false')}) AS {alias}_gap" for alias in gaps]
    return ", ".join(keys + values)


def _select(query: Query, read: Read, measures: dict[str, Measure], gaps: list[str]) -> str:
    sql = f"SELECT {_columns(query, read, measures, gaps)} FROM {read.source}{' AND entry' * read.entries_suffice}"
    groups = _keys(query, read.keys) + ["day"] * read.by_day
    return f"{sql} GROUP BY {', '.join(groups)}" if read.raw and groups else sql


def _unless_unknown(query: Query, metric: Metric, gaps: list[str]) -> str:
    """A row with a day that does not know a measure has no figure, rather than one that is too low."""
    used = [_alias(metric.family, name) for name in metric.measures] + [_CHANCES] * (metric.name == "conversion_rate")
    unknown = " OR ".join(f"max({alias}_gap)" for alias in gaps if alias in used)
    return f"if({unknown}, NULL, {_formula(query, metric)})" if unknown else _formula(query, metric)


def _formula(query: Query, metric: Metric) -> str:
    first, last = (_alias(metric.family, name) for name in (metric.measures[0], metric.measures[-1]))
    if MEASURES[metric.family.table][metric.measures[0]].type == SKETCH:
        return percentile(first, metric.factor)
    if metric.shape == "count":
        return f"sum({first})"
    if metric.shape == "sum":
        return f"if(sum({last}) > 0, sum({first}), NULL)"
    bottom = f"sum({_CHANCES if metric.name == 'conversion_rate' else last})"
    if metric.name == "conversion_rate" and _spreads_chances(query):
        shared = _keys(query, (name for name in query.dimensions if not _names_conversion(name)))
        bottom = f"sum({bottom}) OVER ({'PARTITION BY ' * bool(shared)}{', '.join(shared)})"
    return f"{metric.factor} * sum({first}) / nullIf({bottom}, 0)"
