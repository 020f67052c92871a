"""The event tables. docs/architecture.md gives the reasons for their shape.

An unknown text is '', an unknown network is 0, and an unknown measurement is NULL.
"""

from raah.store.table import Table

TEXT = "LowCardinality(String)"
MEASUREMENT = "Nullable(Float32)"

# A visit's id is its visitor's id with the visit's number of the day in the low bits. No visit is 0.
VISIT_NUMBER_BITS = 6
VISITOR = f"bitShiftRight(visit, {VISIT_NUMBER_BITS})"

# Name → (good up to, poor above)
VITALS = {"lcp": (2500, 4000), "inp": (200, 500), "cls": (0.1, 0.25), "fcp": (1800, 3000), "ttfb": (800, 1800)}
VITAL_PARTS = {
    "lcp": ("ttfb", "load_delay", "load_duration", "render_delay"),
    "inp": ("input_delay", "processing", "presentation_delay"),
}
PHASES = ("dns", "tcp", "tls", "ttfb", "download")


def _texts(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), TEXT)


# What a visit's first action decides. Every row of the visit repeats it, so that no query joins for it.
VISIT_COLUMNS = {
    **_texts("entry_page source channel referrer utm_source utm_medium utm_campaign utm_term utm_content"),
    **_texts("country region city isp"),
    "asn": "UInt32",
    **_texts("device browser browser_version os language"),
}

COMMON_COLUMNS = {
    "project": "UInt32",
    "origin": "UInt32",  # the import that brought the row; 0 for live traffic
    "day": "Date",  # the project's local day
    "time": "Int64",  # Unix ms
    "visit": "UInt64",
    # With `visit`, one page view: the `position` of its action. Without a visit, any number that tells views apart.
    "view": "UInt64",
    **_texts("hostname page route release"),
    **VISIT_COLUMNS,
}
# Every exact count reads `visit`. LZ4 unpacks it twice as fast as ZSTD, for a third of a byte more.
_CODECS = {"visit": "Delta, LZ4HC(4)", "time": "T64, ZSTD(1)"}

ACTIONS = Table(
    "actions",
    {
        **COMMON_COLUMNS,
        "position": "UInt32",  # in the visit, from 1, by arrival; order actions by (time, position)
        "entry": "Bool",  # the visit's first action
        "custom": "Bool",  # a custom event; otherwise a page view
        # What the action changes about its visit. These add up to the visit's figures with no grouping by visit.
        "elapsed": "UInt32",  # ms since the visit began
        "prolongs": "UInt32",  # ms that it adds to the visit's duration
        "bounce": "Int8",  # 1 if it makes the visit a bounce, -1 if it ends that
        **_texts("entry_hostname entry_route entry_release event"),
        "props": f"Map({TEXT}, String)",
        "amount": "Decimal(18, 4)",
        "currency": TEXT,
    },
    order_by="project, day, custom, entry, visit",
    codecs=_CODECS | {"elapsed": "T64, ZSTD(1)", "prolongs": "T64, ZSTD(1)"},
)

# What is measured of one page view. Each report rewrites the view's row with all that is known so far.
VIEWS = Table(
    "views",
    {
        **COMMON_COLUMNS,
        "version": "UInt32",
        "engaged": "Nullable(UInt32)",  # ms
        "scroll": "Nullable(UInt8)",
        **{
            name: kind
            for vital in VITALS
            for name, kind in (
                (vital, MEASUREMENT),
                (f"{vital}_target", TEXT),
                (f"{vital}_parts", f"Map({TEXT}, Float32)"),
            )
        },
    },
    order_by="project, day, visit, view",
    codecs=_CODECS,
    version="version",
)

REQUESTS = Table(
    "requests",
    {
        **COMMON_COLUMNS,
        **_texts("kind endpoint host vendor"),
        "duration": "Float32",
        "method": TEXT,
        "status": "Nullable(UInt16)",
        "operation": TEXT,
        "failed": "Bool",
        "size": "Nullable(UInt32)",
        **dict.fromkeys(PHASES, MEASUREMENT),
    },
    order_by="project, day, kind, endpoint, visit",
    codecs=_CODECS,
)

BLOCKING = Table(
    "blocking",
    {**COMMON_COLUMNS, **_texts("script host vendor"), "blocked": "Float32"},
    order_by="project, day, visit",
    codecs=_CODECS,
)

ERRORS = Table(
    "errors",
    {
        **COMMON_COLUMNS,
        "error_group": TEXT,
        "grouping_version": "UInt8",
        **_texts("error_name error_message"),
        "stack": "String",
        "error_kind": TEXT,
        "occurrences": "UInt32",
    },
    order_by="project, day, error_group, visit",
    codecs=_CODECS,
)

EVENT_TABLES = (ACTIONS, VIEWS, REQUESTS, BLOCKING, ERRORS)

# What no row can know of its visit when it is written, or is asked for too rarely to repeat on each.
VISIT_FACTS = {
    "exit_page": "argMax(page, bitShiftLeft(toUInt64(elapsed), 32) + position)",
    "entry_custom": "anyIf(custom, entry)",
    "entry_event": "anyIf(event, entry)",
    "entry_currency": "anyIf(currency, entry)",
    "entry_props": "anyIf(props, entry)",
}
# Columns with one value for all of a visit's actions
OF_VISITS = frozenset([*VISIT_COLUMNS, "day", "visit", "exit_page"])


def with_visit_facts(table: Table, columns: frozenset[str], condition: str) -> str:
    """A FROM clause in which those of `columns` that are visit facts exist, for the visits that meet `condition`."""
    facts = [f"{sql} AS {name}" for name, sql in VISIT_FACTS.items() if name in columns]
    if not facts:
        return table.readable
    visits = f"SELECT visit, {', '.join(facts)} FROM {ACTIONS.name} WHERE {condition} GROUP BY visit"
    return f"{table.readable} ANY LEFT JOIN ({visits}) AS facts USING visit"
