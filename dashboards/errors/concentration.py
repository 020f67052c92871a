from copy import copy

from dashboards.experience.shared import is_
from dashboards.parts import Column, State, Table
from raah.stats.concentration import concentrations
from raah.stats.query import Row
from raah.stats.values import value_name


def concentration_table(state: State) -> Table:
    def rows() -> list[Row]:
        found = state.take(concentrations(state.project, state.period, state.filters))
        state.dimensions_shown.update(name for row in found for name in row["segment"])
        return [row | {"name": _segment_name(row["segment"])} for row in found]

    def link(row: Row) -> str:
        return state.filtered(*(is_(name, value) for name, value in row["segment"].items()))

    columns = [
        Column("name", "Segment", link=link),
        Column(
            "error_share",
            "Of affected visits",
            "percent",
            "Its share of the visits that met the error.",
            samples="error_visits",
        ),
        Column("traffic_share", "Of all visits", "percent", "Its share of all visits."),
        Column(
            "ratio", "Ratio", "number", "The first share over the second.", render=lambda row: f"{row['ratio']:,.1f}×"
        ),
    ]
    empty = "No browser, system, place, ISP, release or page stands out beyond chance."
    # An empty table is a finding here, and must not be blamed on the filters.
    unblamed = copy(state)
    unblamed.chosen_filters = []
    return Table(unblamed, "concentrations", columns, rows, limit=6, empty=empty)


def _segment_name(segment: dict[str, str]) -> str:
    *wider, last = (value_name(name, value) for name, value in segment.items())
    if "region" in segment:
        return f"Region: {last}, {wider[0]}"
    return f"{Column.of(next(iter(segment))).label}: {' '.join([*wider, last])}"
