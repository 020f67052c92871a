from collections.abc import Iterator
from typing import Any

from dashboards.parts import Column, Part, Share, State, format_value, share_bar
from dashboards.parts.bars import RATING_COLOURS
from dashboards.parts.columns import RATINGS
from raah.stats.distribution import histogram
from raah.stats.query import Row
from raah.store.tables import VITALS

# A bar's width, chosen so that no bar spans two ratings, and how many there are before the open-ended last one
BARS = {"lcp": (250, 28), "inp": (25, 32), "cls": (0.0125, 32), "fcp": (200, 26), "ttfb": (100, 28)}


def rating_shares(vital: str, row: Row) -> list[Share]:
    good, poor = row[f"{vital}_good"], row[f"{vital}_poor"]
    values = (good, max(0, round(100 - good - poor, 6)), poor)
    return [Share(label, value, colour) for (colour, label), value in zip(RATINGS.items(), values, strict=True)]


class Histogram(Part):
    """The spread of a vital's samples."""

    template = "experience/histogram.html"

    def __init__(self, state: State, id: str, vital: str) -> None:
        super().__init__(state, id)
        self.vital = vital
        self.column = Column.of(f"{vital}_p75")

    def rows(self) -> list[Row]:
        state, (width, count) = self.state, BARS[self.vital]
        edges = [round(width * step, 4) for step in range(1, count + 1)]
        return state.take(histogram(state.project, state.period, state.filters, self.column.key, edges))

    def context(self) -> dict[str, Any]:
        if not (rows := self.rows()):
            return {}
        vital, column, (width, count) = self.vital, self.column, BARS[self.vital]
        (total,) = self.state.rows([column.key, column.samples, f"{vital}_good", f"{vital}_poor"])
        tallest, slot = max(row["share"] for row in rows), 100 / len(rows)
        bars = [
            {
                "x": f"{place * slot:.2f}",
                "y": f"{100 - 100 * row['share'] / tallest:.2f}",
                "height": f"{100 * row['share'] / tallest:.2f}",
                "colour": RATING_COLOURS[column.rating({column.key: row["up_to"] or float("inf")})],
                "tip": f"{self._range(row)}: {'about ' + format_value(row['share'], 'percent')}",
            }
            for place, row in enumerate(rows)
        ]
        ticks = [(f"{value / width * slot:.2f}", format_value(value, column.unit)) for value in VITALS[vital]]
        return {
            "bars": bars,
            "slot": f"{slot:.2f}",
            "width": f"{slot * 0.86:.2f}",
            "ticks": ticks,
            "end": format_value(width * count, column.unit),
            "ratings": share_bar(rating_shares(vital, total), legend=True),
            "samples": total[column.samples],
            "few": column.has_few(total),
        }

    def csv_rows(self) -> Iterator[list[Any]]:
        unit = " (ms)" * (self.column.unit == "ms")
        yield [f"Above{unit}", f"Up to{unit}", "Share (%)"]
        yield from ([row["above"], row["up_to"], row["share"]] for row in self.rows())

    def _range(self, row: Row) -> str:
        above, up_to = (format_value(row[key], self.column.unit) for key in ("above", "up_to"))
        if row["above"] is None:
            return f"Up to {up_to}"
        return f"Over {above}" if row["up_to"] is None else f"{above} to {up_to}"
