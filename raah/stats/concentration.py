"""Where errors are over-represented: their share of the visits with errors, against that of all visits."""

from collections.abc import Iterator, Sequence
from math import asin, sqrt

from raah.projects.models import Project
from raah.stats import catalog, engine
from raah.stats.query import Did, Filter, Match, Period, Query, Result, Row

SEGMENTS = (
    ("browser",),
    ("browser", "browser_version"),
    ("os",),
    ("device",),
    ("country",),
    ("country", "region"),
    ("isp",),
    ("release",),
    ("page",),
)
MIN_VISITS = 5
MIN_RATIO = 1.25
# Hundreds of values are tried, so that the usual two standard errors would find something in pure chance.
STANDARD_ERRORS = 3.5
CANDIDATES = 10


def concentrations(project: Project, period: Period, filters: Sequence[Filter]) -> Result:
    """Rows of `segment`, `error_visits`, `error_share`, `traffic_share` and `ratio`, the largest excess first.

    The filters choose the errors. Those that visits can take also choose the traffic that they are compared with.
    """
    of_traffic = [one for one in filters if isinstance(one, Did) or catalog.supports("visits", one.dimension)]
    totals = (
        engine.run(Query(project, period, ["error_visits"], (), filters)),
        engine.run(Query(project, period, ["visits"], (), of_traffic)),
    )
    omitted = sorted({day for result in totals for day in result.omitted_days})
    affected, visits = totals[0].rows[0]["error_visits"], totals[1].rows[0]["visits"]
    if affected < MIN_VISITS or not visits:
        return Result([], omitted)

    rows: list[Row] = []
    for names in SEGMENTS:
        errors = engine.run(Query(project, period, ["error_visits"], names, filters, limit=CANDIDATES))
        found = [row for row in errors.rows if row["error_visits"] >= MIN_VISITS and row[names[-1]] is not None]
        if not found:
            continue
        chosen = Match(names[-1], "is", tuple(row[names[-1]] for row in found))
        traffic = engine.run(Query(project, period, ["visits"], names, [*of_traffic, chosen], limit=catalog.MAX_ROWS))
        if errors.omitted_days != totals[0].omitted_days or traffic.omitted_days != totals[1].omitted_days:
            continue  # these shares would be of other days than the totals
        rows += (row for row in _judged(names, found, traffic.rows, affected, visits) if not _is_implied(row, rows))
    return Result(sorted(rows, key=lambda row: row["traffic_share"] - row["error_share"]), omitted)


def _judged(names: Sequence[str], errors: list[Row], traffic: list[Row], affected: int, visits: int) -> Iterator[Row]:
    sizes = {tuple(row[name] for name in names): row["visits"] for row in traffic}
    for row in errors:
        values, count = tuple(row[name] for name in names), row["error_visits"]
        # A visit can meet an error on a day after its own.
        expected = min(1, max(sizes.get(values, 0), count) / visits)
        share = count / affected
        if share >= MIN_RATIO * expected and _surprise(count, affected, expected) >= STANDARD_ERRORS:
            yield {
                "segment": dict(zip(names, values, strict=True)),
                "error_visits": count,
                "error_share": 100 * share,
                "traffic_share": 100 * expected,
                "ratio": share / expected,
            }


def _surprise(count: int, total: int, expected: float) -> float:
    """In standard errors. The arcsine keeps that true of small shares and counts."""
    return 2 * sqrt(total) * (asin(sqrt(min(1, count / total))) - asin(sqrt(expected)))


def _is_implied(row: Row, found: list[Row]) -> bool:
    """A browser's version, or a country's region, is news only if it stands out from the whole."""
    wider = (other for other in found if other["segment"].items() < row["segment"].items())
    return any(row["ratio"] < MIN_RATIO * other["ratio"] for other in wider)
