from collections.abc import Mapping
from typing import Any

from dashboards.navigation import Link
from dashboards.parts.part import Part
from dashboards.parts.state import State


class Tabs(Part):
    """A card that shows one of several parts, given by their labels."""

    template = "parts/tabs.html"

    def __init__(self, state: State, id: str, title: str, parts: Mapping[str, Part]) -> None:
        super().__init__(state, id)
        self.title = title
        self.parts = parts

    def context(self) -> dict[str, Any]:
        key = f"{self.id}.tab"
        shown = self.state.choice(key, [part.id for part in self.parts.values()])
        links = [
            Link(self.state.url({key: part.id}), label, current=part.id == shown) for label, part in self.parts.items()
        ]
        content = str(self.state.parts[shown])
        # On a whole page, the notice at its top says so.
        alone = self.state.request.headers.get("HX-Target") == self.id
        return {"links": links, "content": content, "alone": alone}
