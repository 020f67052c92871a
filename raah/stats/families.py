"""A family is a way to read one table: which dimensions it has, and which column stands for each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from raah.store.table import Table
from raah.store.tables import ACTIONS, BLOCKING, ERRORS, REQUESTS, VIEWS, VITALS


@dataclass(frozen=True, eq=False)
class Family:
    group: str  # as users know it: traffic, vitals, requests, blocking or errors
    table: Table
    presence: str  # the measure that is above 0 where the family has data
    # Where the family reads a dimension's column from another one
    columns: Mapping[str, str] = field(default_factory=dict)

    def column(self, name: str) -> str:
        return self.columns.get(name, name)

    def reading(self, others: Mapping[str, str]) -> "Family":
        """The same family over a table that keeps some of its columns under other names."""
        renamed = {name: others.get(column, column) for name, column in self.columns.items()}
        return replace(self, columns={**others, **renamed})


TRAFFIC = Family("traffic", ACTIONS, "actions")

# Whole visits, each selected and dated by its first action
ENTRIES = Family(
    "traffic",
    ACTIONS,
    "entries",
    {
        "time": "(time - elapsed)",
        **{name: f"entry_{name}" for name in ("page", "hostname", "route", "release")},
        **{name: f"entry_{name}" for name in ("custom", "event", "props", "currency")},
    },
)

# Only page views report engagement, so none of it is left in a query that is narrowed to custom events.
ENGAGEMENT = Family(
    "traffic", VIEWS, "engaged_samples", {"custom": "false", "event": "''", "currency": "''", "props": "map('', '')"}
)

VITAL_FAMILIES = {name: Family("vitals", VIEWS, f"{name}_samples", {"target": f"{name}_target"}) for name in VITALS}
NETWORK = Family("requests", REQUESTS, "duration_samples")
MAIN_THREAD = Family("blocking", BLOCKING, "blocked_samples")
FAULTS = Family("errors", ERRORS, "errors")
