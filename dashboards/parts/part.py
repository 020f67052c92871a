from collections.abc import Iterable, Sequence
from typing import Any

from django.http import Http404
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from dashboards.parts.state import State
from raah.errors import RaahError


class Part:
    """A piece of a report that a template shows as `{{ part }}`. It runs its queries only when it is shown.

    Its `id` is unique on the page, and prefixes the URL parameters that it owns.
    """

    template: str

    def __init__(self, state: State, id: str) -> None:
        self.state = state
        self.id = id
        state.parts[id] = self

    def context(self) -> dict[str, Any]:
        raise NotImplementedError

    def csv_rows(self) -> Iterable[Sequence[Any]]:
        raise Http404

    @property
    def csv_url(self) -> str:
        return self.state.url({"csv": self.id})

    @property
    def when_seen(self) -> SafeString:
        """Stands in for the part, and fetches it once it is scrolled into view."""
        return render_to_string("parts/when_seen.html", {"part": self, "url": self.state.url({"part": self.id})})

    def __str__(self) -> SafeString:
        try:
            return render_to_string(self.template, {"part": self, "state": self.state, **self.context()})
        except RaahError as error:
            # One query that is too heavy should not take the rest of the page with it.
            return render_to_string("parts/failed.html", {"part": self, "error": error})
