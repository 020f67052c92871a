from collections.abc import Callable, Sequence
from typing import Any

from dashboards.parts.columns import Column, columns_of, needed_by
from dashboards.parts.part import Part
from dashboards.parts.state import State
from raah.stats.query import Row

DAILY_SUM = "Nothing links a visitor’s days, so someone who comes on three days counts three times."


class Tiles(Part):
    """Headline figures against the comparison. Pass `row` (and `before`) for figures that no query gives.

    With `chooses`, a click on a tile puts its key in that URL parameter, and `chosen` is the one that is marked.
    """

    template = "parts/tiles.html"

    def __init__(
        self,
        state: State,
        id: str,
        columns: Sequence[str | Column],
        *,
        row: Row | None = None,
        before: Row | None = None,
        chooses: str = "",
        chosen: str = "",
        note: Callable[[Column, Row], str] | None = None,
    ) -> None:
        super().__init__(state, id)
        self.columns = columns_of(columns)
        self.row = row
        self.before = before
        self.chooses = chooses
        self.chosen = chosen or (state.choice(chooses, [column.key for column in self.columns]) if chooses else "")
        self.note = note

    def context(self) -> dict[str, Any]:
        row, before = self.row, self.before
        if row is None:
            metrics = needed_by(self.columns)
            (row,) = self.state.rows(metrics)
            if earlier := self.state.earlier:
                (before,) = self.state.rows(metrics, dates=earlier)
        return {"tiles": [self._tile(column, row, before) for column in self.columns]}

    def _tile(self, column: Column, row: Row, before: Row | None) -> dict[str, Any]:
        state = self.state
        tip = [column.description]
        note = self.note(column, row) if self.note else ""
        if column.key == "visitors" and state.dates.first_day != state.dates.last_day:
            note = "sum of daily visitors"
            tip.append(DAILY_SUM)
        if self.row is None and not state.answers(column.key):
            note = "not for these filters"
        tip.append(column.remark(row))
        if before and state.earlier and before.get(column.key) is not None:
            tip.append(f"{state.earlier.span}: {column.text(before)}")
        return {
            "label": column.label,
            "value": column.html(row, explained=False),
            "change": column.change(row, before) if before else "",
            "note": note,
            "tip": "\n".join(filter(None, tip)),
            "url": state.url({self.chooses: column.key}) if self.chooses else column.link and column.link(row),
            "current": column.key == self.chosen,
        }
