"""The list of error groups."""

from dataclasses import replace

from django.db.models import Q, TextField, Value
from django.db.models.functions import Concat
from django.http import HttpResponse

from dashboards.errors.concentration import Concentrations
from dashboards.errors.names import add_groups, group_column
from dashboards.experience.held_back import held_back
from dashboards.experience.links import examples_column, examples_url
from dashboards.navigation import Link
from dashboards.parts import Breakdown, Column, State, Tabs, Tiles, TimeChart, render_report, report_view, sparkline
from dashboards.parts.cells import NOTHING, clipped, drawn, unbroken
from dashboards.parts.dates import bucket_start
from dashboards.parts.filters import is_
from dashboards.parts.tables import Window
from raah.faults import groups
from raah.faults.models import Status
from raah.stats.parse import MAX_VALUES
from raah.stats.query import Match, Row

COUNTS = ["error_visits", "errors"]
TABS = {**{status.value: str(status.label) for status in Status}, "all": "All"}


class Groups(Breakdown):
    def __init__(self, state: State, empty: str) -> None:
        beside = [
            drawn("trend", "Trend", lambda row: sparkline(row["trend"], "Errors over the period", "bad")),
            Column("last_seen", "Last seen", render=self._last_seen),
            Column("first_release", "First release", render=lambda row: clipped(row["first_release"])),
            Column("last_release", "Last release", render=lambda row: clipped(row["last_release"])),
            *examples_column(state, lambda row: {"See visits": examples_url(state, "errors", *self.filters_of(row))}),
        ]
        super().__init__(state, "error_group", COUNTS, beside=beside, id="groups", full=True, limit=25, empty=empty)
        self.columns[0] = group_column(state)

    def fetch(self, window: Window) -> list[Row]:
        whole = self.state
        if window.search:
            titled = whole.project.error_groups.annotate(
                whole=Concat("name", Value(": "), "message", output_field=TextField())
            )
            text = window.search.replace("\0", "")
            found = titled.filter(Q(whole__icontains=text) | Q(key=text)).order_by("-last_seen")[:MAX_VALUES]
            self.state = whole.narrowed(is_("error_group", *found.values_list("key", flat=True)))
        rows = super().fetch(replace(window, search=""))
        self.state = whole
        add_groups(whole, rows)
        for row in rows:
            group = row["group"]
            row |= {name: group and getattr(group, name) for name in ("first_release", "last_release")}
            row["last_seen"] = group and whole.dates.local(group.last_seen).isoformat(timespec="seconds")
        if 0 < len(rows) <= self.limit + 1:
            _add_trends(whole, rows)
        return rows

    def _last_seen(self, row: Row) -> str:
        if not row["group"]:
            return NOTHING
        return unbroken(self.state.dates.moment(row["group"].last_seen))


@report_view("errors", shareable=True)
def errors(page: State) -> HttpResponse:
    groups.refresh(page.project)
    status = page.choice("status", list(TABS))
    state = page.narrowed(*_with_status(page, status))
    tiles = Tiles(state, "tiles", COUNTS, chooses="metric")
    context = {
        "tabs": [Link(page.url({"status": name}), label, current=name == status) for name, label in TABS.items()],
        "tiles": tiles,
        "chart": TimeChart(state, "chart", [tiles.chosen], short=True),
        "groups": Groups(state, f"No {'' if status == 'all' else status} errors in this period."),
        "concentrations": Concentrations(state),
        "panels": panels(state),
        "held_back": held_back(page, ["error"]),
        "source_maps": page.link("source_maps"),
    }
    return render_report(page, "errors/errors.html", context)


def panels(state: State) -> list[Tabs]:
    def tabs(id: str, title: str, **dimensions: str) -> Tabs:
        parts = {label: Breakdown(state, name, COUNTS, limit=6) for label, name in dimensions.items()}
        return Tabs(state, id, title, parts)

    return [
        tabs("where", "Where", Pages="page", Releases="release", Messages="error_message"),
        tabs(
            "audience", "For whom", Browsers="browser", Systems="os", Countries="country", Regions="region", ISPs="isp"
        ),
    ]


def _with_status(state: State, status: str) -> list[Match]:
    if status == "all":
        return []
    stored = state.project.error_groups.values_list("key", flat=True)
    if status != Status.OPEN:
        return [is_("error_group", *stored.filter(status=status))]
    closed = tuple(stored.exclude(status=Status.OPEN))
    return [Match("error_group", "is_not", closed)] if closed else []


def _add_trends(state: State, rows: list[Row]) -> None:
    time = f"time:{state.dates.interval}"
    chosen = state.narrowed(is_("error_group", *(row["error_group"] for row in rows)))
    # The chart has asked this already.
    buckets = [row[time] for row in state.rows(COUNTS[:1], [time])]
    buckets = [bucket for bucket in buckets if bucket_start(bucket, state.dates.zone) <= state.now]
    found = chosen.rows(["errors"], [time, "error_group"], limit=max(1, len(buckets) * len(rows)))
    counts = {(row["error_group"], row[time]): row["errors"] for row in found}
    for row in rows:
        row["trend"] = [counts.get((row["error_group"], bucket), 0) for bucket in buckets]
