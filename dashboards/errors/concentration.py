"""The segments that have more than their share of errors."""

from functools import cached_property
from typing import Any

from django.utils.text import get_text_list

from dashboards.parts import Column, State, Table
from dashboards.parts.filters import is_
from raah.stats.concentration import concentrations
from raah.stats.query import Row
from raah.stats.values import value_name

# What is looked at, by the dimension that leads its segments
KINDS = {
    "browser": "browser",
    "os": "system",
    "device": "device",
    "country": "place",
    "isp": "ISP",
    "release": "release",
    "page": "page",
}
FIGURES = [
    Column(
        "error_share",
        "Of affected visits",
        "percent",
        "Its share of the visits that met the error.",
        samples="error_visits",
    ),
    Column("traffic_share", "Of all visits", "percent", "Its share of all visits."),
    Column("ratio", "Ratio", "number", "The first share over the second.", render=lambda row: f"{row['ratio']:,.1f}×"),
]


class Concentrations(Table):
    """Also says what does not stand out, which answers as much."""

    def __init__(self, state: State) -> None:
        def link(row: Row) -> str:
            return state.filtered(*(is_(name, value) for name, value in row["segment"].items()))

        columns = [Column("name", "Segment", link=link), *FIGURES]
        super().__init__(state, "concentrations", columns, lambda: self.found, limit=6)

    @cached_property
    def found(self) -> list[Row]:
        state = self.state
        rows = state.take(concentrations(state.project, state.period, state.filters))
        state.dimensions_shown.update(name for row in rows for name in row["segment"])
        return [row | {"name": _segment_name(row["segment"])} for row in rows]

    def context(self) -> dict[str, Any]:
        standing_out = {name for row in self.found for name in row["segment"]}
        others = [word for name, word in KINDS.items() if name not in standing_out]
        remark = f"Raah found no {get_text_list(others)} that stands out." if others else ""
        return super().context() | {"empty": remark, "remark": remark}


def _segment_name(segment: dict[str, str]) -> str:
    *wider, last = (value_name(name, value) for name, value in segment.items())
    if "region" in segment:
        return f"Region: {last}, {wider[0]}"
    return f"{Column.of(next(iter(segment))).label}: {' '.join([*wider, last])}"
