"""What is counted over each table's rows. A measure adds up over days, so a finished day is counted only once."""

from dataclasses import dataclass

from raah.store.table import Table
from raah.store.tables import ACTIONS, BLOCKING, ERRORS, PHASES, REQUESTS, VIEWS, VISITOR, VITAL_PARTS, VITALS

# A histogram of values cut to 8 significant bits: under 0.8 % off, in any order of merging.
SKETCH = "AggregateFunction(quantileBFloat16, Float32)"


@dataclass(frozen=True)
class Measure:
    sql: str
    type: str = "UInt64"
    # A count of distinct things adds up over days, but not over the values of a dimension.
    distinct: bool = False
    # A cheaper way to the same figure where every visit is either wholly selected or not at all.
    of_whole_visits: str = ""

    @property
    def nothing(self) -> str:
        """What stands for it in a part of a union that does not measure it."""
        return f"defaultValueOfTypeName({self.type!r})"

    def way(self, whole_visits: bool) -> str:
        return (whole_visits and self.of_whole_visits) or self.sql


def _sketch(column: str) -> Measure:
    return Measure(f"quantileBFloat16State(ifNull({column}, toFloat32(nan)))", SKETCH)


def _total(column: str, kind: str = "Float64") -> Measure:
    return Measure(f"ifNull(sum({column}), 0)", kind)


def _vital(name: str) -> dict[str, Measure]:
    good, poor = VITALS[name]
    measures = {
        f"{name}_samples": Measure(f"count({name})"),
        f"{name}_good": Measure(f"countIf({name} <= toFloat32({good}))"),
        f"{name}_slow": Measure(f"countIf({name} > toFloat32({good}))"),
        f"{name}_slow_visitors": Measure(
            f"uniqExactIf({VISITOR}, visit != 0 AND {name} > toFloat32({good}))", distinct=True
        ),
        f"{name}_poor": Measure(f"countIf({name} > toFloat32({poor}))"),
        f"{name}_sketch": _sketch(name),
    }
    for part in VITAL_PARTS.get(name, ()):
        measures[f"{name}_{part}_samples"] = Measure(f"countIf(mapContains({name}_parts, '{part}'))")
        measures[f"{name}_{part}_total"] = _total(f"{name}_parts['{part}']")
    return measures


def _timing(name: str, column: str) -> dict[str, Measure]:
    return {
        f"{name}_samples": Measure(f"count({column})"),
        f"{name}_total": _total(column),
        f"{name}_sketch": _sketch(column),
    }


_VIEWS_WITH_ROWS = Measure("uniqExactIf(visit + bitShiftLeft(view, 32), visit != 0)", distinct=True)
FAILED = "(failed OR status = 0 OR status >= 500)"
REFUSED = "status BETWEEN 400 AND 499"

MEASURES: dict[Table, dict[str, Measure]] = {
    ACTIONS: {
        "actions": Measure("count()"),
        "visitors": Measure(f"uniqExact({VISITOR})", distinct=True, of_whole_visits=f"uniqExactIf({VISITOR}, entry)"),
        "visits": Measure("uniqExact(visit)", distinct=True, of_whole_visits="countIf(entry)"),
        "pageviews": Measure("countIf(NOT custom)"),
        "events": Measure("countIf(custom)"),
        "payments": Measure("countIf(currency != '')"),
        "revenue": Measure("sum(amount)", "Decimal(38, 4)"),
        "entries": Measure("countIf(entry)"),
        "bounces": Measure("sum(bounce)", "Int64"),
        "visit_ms": Measure("sum(prolongs)"),
    },
    VIEWS: {
        "engaged_samples": Measure("count(engaged)"),
        "engaged_total": _total("engaged", "UInt64"),
        "scroll_samples": Measure("count(scroll)"),
        "scroll_total": _total("scroll", "UInt64"),
        **{name: measure for vital in VITALS for name, measure in _vital(vital).items()},
    },
    REQUESTS: {
        **_timing("duration", "duration"),
        "judged": Measure("countIf(failed OR status IS NOT NULL)"),
        "failures": Measure(f"countIf({FAILED})"),
        "client_failures": Measure(f"countIf({REFUSED})"),
        "size_samples": Measure("count(size)"),
        "size_total": _total("size", "UInt64"),
        "request_views": _VIEWS_WITH_ROWS,
        **{name: measure for phase in PHASES for name, measure in _timing(f"phase_{phase}", phase).items()},
    },
    BLOCKING: {
        "blocked_samples": Measure("count()"),
        "blocked_total": _total("blocked"),
        "blocking_views": _VIEWS_WITH_ROWS,
    },
    ERRORS: {
        "errors": Measure("sum(occurrences)"),
        "error_visits": Measure("uniqExactIf(visit, visit != 0)", distinct=True),
    },
}
