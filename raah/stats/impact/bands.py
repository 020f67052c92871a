"""Conversion and bounce rate by how fast a visit's first page appeared. These are plain rates, not like with like."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from raah.projects.models import Project
from raah.stats.impact.study import Study
from raah.stats.query import Filter, Period
from raah.store.tables import VIEWS

# In ms. The limits of a good and a poor LCP are among them.
EDGES = (1000, 1500, 2000, 2500, 3000, 4000, 6000)


@dataclass(frozen=True)
class Band:
    above: int | None
    up_to: int | None
    visits: int
    conversion_rate: float | None
    bounce_rate: float | None


def lcp_bands(project: Project, period: Period, goal: Filter, filters: Sequence[Filter] = ()) -> list[Band]:
    study = Study(project, period, goal, filters)
    found = study.scope.fetch(f"""
        SELECT band, count(), 100 * avg(converted), 100 * avg(bounced)
        FROM (
            SELECT visit, max({study.converts}) AS converted, sum(bounce) AS bounced FROM {study.actions} GROUP BY visit
        ) AS visits JOIN (
            SELECT visit, arrayCount(edge -> assumeNotNull(lcp) > edge, {list(EDGES)}) AS band
            FROM {study.rows(VIEWS)} AND {study.chosen} AND view = 1 AND lcp IS NOT NULL
        ) AS first_views USING visit
        GROUP BY band""")
    figures = {band: (round(visits / study.sampled), *rates) for band, visits, *rates in found}
    limits = pairwise((None, *EDGES, None))
    return [Band(*bounds, *figures.get(band, (0, None, None))) for band, bounds in enumerate(limits)] if found else []
