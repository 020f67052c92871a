"""A page or an event as one line of text, as forms and addresses spell it: a page starts with a slash."""

from dashboards.models.goals import ActionKind
from dashboards.parts import State
from raah.stats.query import Match

_EVENT = "event:"
_PAGE_STARTS = ("/", "*", "http://", "https://")


def read_action(text: str) -> tuple[str, str]:
    if text.startswith(_PAGE_STARTS):
        return ActionKind.PAGE.value, text
    return ActionKind.EVENT.value, text.removeprefix(_EVENT)


def action_text(kind: str, name: str) -> str:
    misleading = kind == ActionKind.EVENT and (not name or name.startswith((*_PAGE_STARTS, _EVENT)))
    return _EVENT + name if misleading else name


def step_text(step: Match) -> str:
    return action_text(step.dimension, str(step.values[0]))


def common_actions(state: State) -> list[str]:
    """What a form suggests."""
    return [
        action_text(kind, row[kind])
        for kind, metric in (("page", "pageviews"), ("event", "events"))
        for row in state.rows([metric], [kind], limit=50)
        if row[kind] is not None
    ]
