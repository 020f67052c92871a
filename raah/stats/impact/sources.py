"""The two subqueries that gather each visit's rows into arrays of packed items."""

from raah.stats.impact.packing import FOREVER, PAGES, READINGS, packed
from raah.stats.impact.study import BAD_CALL, BLOCKING_MS, VITALS, Study
from raah.store.table import Table
from raah.store.tables import BLOCKING, ERRORS, REQUESTS, VIEWS
from raah.store.tables import VITALS as THRESHOLDS

LCP_EDGES = THRESHOLDS["lcp"]
_MAX_ACTIONS, _MAX_MARKS = 100, 2000  # of one visit
_DAYS_FOR_DAYPARTS = 3


def journeys(study: Study) -> str:
    """Of each visit, who it is like, its steps in order, and when it converted."""
    scope = study.scope
    audience = f"cityHash64(device) + 3 * cityHash64(channel) + 5 * intHash64({_page(study, 'entry_')})"
    if (scope.span.last_day - scope.span.first_day).days + 1 >= _DAYS_FOR_DAYPARTS:
        hour = f"toHour(toDateTime(intDiv(time - elapsed, 1000), {scope.bind(scope.span.zone, 'String')}))"
        audience += f" + 7 * intHash64(intDiv({hour}, 6) + {PAGES})"
    browser = "cityHash64(browser) + 3 * cityHash64(os)"
    return f"""
        SELECT visit, any({audience}) AS audience,
            any({browser}) IN (SELECT DISTINCT {browser} FROM {study.rows(BLOCKING)}) AS sees_blocking,
            min(if({study.converts}, time, {FOREVER})) AS goal_time, goal_time < {FOREVER} AS converted,
            min(if({study.converts}, position, 4294967295)) AS goal_position,
            arraySort(groupArrayIf({packed("time", "position", _page(study, ""))},
                NOT custom AND position <= {_MAX_ACTIONS})) AS steps
        FROM {study.actions} GROUP BY visit"""


def marks(study: Study) -> str:
    """Of each visit, what was measured or met, in order of time, and how long each view was in use.

    `since_MS` counts down from 255 to the first view with a slower LCP, so that 0 is never.
    """

    def mark(kind: str, column: str, bad: str) -> tuple[str, str]:
        numbers = {one.value: number for number, one in enumerate(study.suspects, 1) if one.kind == kind}
        listed = study.scope.bind(list(numbers), "Array(String)")
        number = f"transform({column}, {listed}, {list(numbers.values())}, 0)"
        return packed("time", "view", f"{number} * 2 + {bad}"), f"{column} IN {listed}" if numbers else ""

    def rows(table: Table) -> str:
        return f"{study.rows(table)} AND {study.chosen} AND view <= {_MAX_ACTIONS}"

    # A vital has only its page view's time, and must come before a conversion in the same millisecond.
    vitals = ", ".join(
        f"if({name} IS NULL, 0, "
        f"{packed('time - 1', 'view', f'{2 * number} + ifNull({name} > toFloat32({THRESHOLDS[name][1]}), 0)')})"
        for number, name in enumerate(VITALS, 1)
    )
    band = " + ".join(f"(lcp > {edge})" for edge in LCP_EDGES)
    since = ", ".join(
        f"maxIf(255 - reading % 256, reading % {READINGS} >= {256 * at}) AS since_{ms}"
        for at, ms in enumerate(LCP_EDGES, 1)
    )
    reading = f"toUInt64(toUInt64(ifNull(engaged, 0)) * {READINGS} + ifNull({band}, 0) * 256 + view)"
    selects = [f"SELECT visit, arrayFilter(m -> m != 0, [{vitals}]) AS some, {reading} AS reading FROM {rows(VIEWS)}"]
    for kind, column, table, bad, condition in (
        ("endpoint", "endpoint", REQUESTS, BAD_CALL, "kind = 'api'"),
        ("error", "error_group", ERRORS, "1", "true"),
        ("script", "host", BLOCKING, "1", f"blocked >= {BLOCKING_MS}"),
    ):
        item, listed = mark(kind, column, bad)
        if listed:
            selects.append(f"SELECT visit, [{item}], toUInt64(0) FROM {rows(table)} AND {listed} AND {condition}")
    return (
        f"SELECT visit, arrayCompact(arraySort(groupArrayArray({_MAX_MARKS})(some))) AS marks, "
        f"{since}, groupArrayIf(reading, reading != 0) AS readings "
        f"FROM ({' UNION ALL '.join(selects)}) GROUP BY visit"
    )


def _page(study: Study, prefix: str) -> str:
    """A number below PAGES for a page."""
    pages = study.common_pages
    by_route = f"toUInt16({len(pages)} + cityHash64({prefix}route) % {PAGES - len(pages)})"
    if not pages:
        return by_route
    listed = study.scope.bind(pages, "Array(String)")
    return f"least(transform({prefix}page, {listed}, {list(range(len(pages)))}, {PAGES - 1}), {by_route})"
