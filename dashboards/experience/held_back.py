from collections.abc import Sequence

from dashboards.parts import State
from raah.intake import counts
from raah.intake.models import Reason


def held_back(state: State, kinds: Sequence[str]) -> list[tuple[str, int]]:
    """How many requests or errors the script counted and did not send on the page's days."""
    totals = counts.totals(state.project, state.dates.first_day, state.dates.last_day)
    return [(total.detail, total.events) for total in totals if total.reason == Reason.CAPPED and total.detail in kinds]
