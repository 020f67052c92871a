"""What the reports that follow a visit's actions in order share. They need raw rows, which a sealed day has lost."""

from collections.abc import Sequence
from datetime import date

from raah.stats import dimensions
from raah.stats.families import TRAFFIC
from raah.stats.query import Filter, Match, Period
from raah.stats.rows import purged_days
from raah.stats.scope import Scope
from raah.store.tables import ACTIONS

# An action's place in its visit, as one number whose lowest byte is free. A day has under 2^27 ms.
ORDER = "bitOr(bitShiftLeft(toUInt64(elapsed), 36), bitShiftLeft(toUInt64(position), 8))"


def matching_actions(
    scope: Scope, filters: Sequence[Filter], any_of: Sequence[Filter], using: Sequence[str] = ()
) -> str:
    """What follows FROM to read the actions that pass all `filters` and one of `any_of`."""
    # Naming an event in one alternative must not narrow the others to custom events.
    named = [one.dimension for one in any_of if isinstance(one, Match)]
    shared = [name for name in named if not dimensions.find(name).of_custom_events]
    alternatives = " OR ".join(dict.fromkeys(map(scope.action, any_of)))
    return f"{scope.rows(TRAFFIC, filters, [*using, *shared])} AND ({alternatives})"


def sealed_days(scope: Scope) -> list[date]:
    return purged_days(scope.project, ACTIONS, Period(scope.span.first_day, scope.span.last_day))
