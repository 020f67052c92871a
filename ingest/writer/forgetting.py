"""Takes erased visits out of the writer's memory, from where their next event would bring them back."""

from msgspec.structs import replace

from ingest.writer.states import View, Visit, Visitor, decode_state, encode_state
from raah.store import deletion, memory
from raah.store.tables import VISIT_NUMBER_BITS


def forget(project: int, visits: set[int], stray_views: set[int]) -> None:
    """Call while the writers are stopped."""
    if not visits and not stray_views:
        return
    owners = {visit >> VISIT_NUMBER_BITS << VISIT_NUMBER_BITS for visit in visits}
    visitors: dict[int, Visitor] = {}
    views: set[int] = set()
    latest = 0
    for key, batch, encoded in deletion.latest_states(project):
        latest, state = max(latest, batch), decode_state(encoded)
        if type(state) is Visitor and key in owners:
            visitors[key] = state
        elif type(state) is View and state.anchor and (state.anchor.visit in visits or key in stray_views):
            views.add(key)
    for key, visitor in visitors.items():
        # An erased visit leaves a blank, since the later ones are known by their place in the list.
        visitor.visits = [_blank(one) if key + at in visits else one for at, one in enumerate(visitor.visits, 1)]
        visitor.latest_views = {page: view for page, view in visitor.latest_views.items() if view not in views}
    if visitors:
        states = {key: encode_state(visitor) for key, visitor in visitors.items()}
        memory.save(0, latest + 1, states, [project] * len(states))
    deletion.delete_states([*visitors, *views], before_batch=latest + 1)


def _blank(visit: Visit) -> Visit:
    """One that ended long ago, and so is never continued."""
    return replace(visit, start=0, last=0, traits=tuple(type(one)() for one in visit.traits), entry=("", "", ""))
