import json
from functools import cache
from math import log1p
from typing import Any

from django.conf import settings

from dashboards.parts import Part, format_value
from raah.stats.query import Match
from raah.stats.values import value_name

SHADES = 5


class WorldMap(Part):
    """Countries shaded by their visitors. The outlines are a static file, so a browser fetches them once."""

    template = "behaviour/world.html"

    def context(self) -> dict[str, Any]:
        world = _world()
        visitors = {row["country"]: row["visitors"] for row in self.state.rows(["visitors"], ["country"], limit=500)}
        visitors.pop(None, None)
        most = max(visitors.values(), default=0)

        def country(code: str) -> dict[str, Any]:
            if not (count := visitors.get(code)):
                return {"code": code, "shade": 0}
            return {
                "code": code,
                # Most sites have one dominant country, beside which a linear scale would leave all others blank.
                "shade": max(1, round(SHADES * (log1p(count) / log1p(most)) ** 2)),
                "tip": f"{value_name('country', code)}: {format_value(count, 'count')} visitor{'s' * (count != 1)}",
                "url": self.state.filtered(Match("country", "is", (code,))),
                "dot": world["dots"].get(code),
            }

        codes = [*world["outlines"], *(code for code in world["dots"] if visitors.get(code))]
        return {"size": world["size"], "countries": [country(code) for code in codes]}


@cache
def _world() -> Any:
    return json.loads((settings.RAAH_BUILT_DIR / "data" / "world.json").read_text())
