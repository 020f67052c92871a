from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from dashboards.behaviour.actions import step_text
from dashboards.behaviour.editing import edit
from dashboards.behaviour.funnel_form import FunnelForm, steps_of
from dashboards.models import Funnel
from dashboards.navigation import Link
from dashboards.parts import Column, Part, Share, State, Table, format_value, render_report, report_view, share_bar
from dashboards.parts.filters import is_
from raah.projects.access import Role
from raah.stats.catalog import MAX_ROWS
from raah.stats.funnels import COMPARED_VITALS, SAMPLED_VISITS, VISIT_DIMENSIONS, FunnelQuery, count, experience
from raah.stats.query import Row
from raah.stats.values import percent

MET = [
    *(Column.of(f"{vital}_p75") for vital in COMPARED_VITALS),
    Column(
        "failed_requests",
        "Failed requests",
        "percent",
        "The share that had a request fail on this page.",
        samples="visits",
    ),
    Column(
        "met_errors", "With errors", "percent", "The share that met a JavaScript error on this page.", samples="visits"
    ),
]


class Steps(Part):
    """Each step, with what those who left there met beside those who went on."""

    template = "behaviour/funnel_steps.html"

    def __init__(self, state: State, query: FunnelQuery, names: list[str], split: str) -> None:
        super().__init__(state, "steps")
        self.query = query
        self.names = names
        self.split = split

    @cached_property
    def split_rows(self) -> list[Row]:
        self.state.dimensions_shown.add(self.split)
        return self.state.take(count(self.query, self.split))

    @cached_property
    def visits(self) -> list[int]:
        """A visit has one value of the split, so its rows add up to the whole, unless some were cut off."""
        rows = self.split_rows if len(self.split_rows) < MAX_ROWS else count(self.query).rows
        return [sum(row["visits"][step] for row in rows) for step in range(len(self.names))]

    def groups(self) -> dict[int, list[tuple[str, Row]]]:
        visits = self.visits
        met = {(row["step"], row["went_on"]): row for row in (experience(self.query, visits[0]) if visits[0] else ())}
        return {
            step: [
                (label, met.get((step, went_on), {}) | {"count": size})
                for label, went_on, size in (("Went on", True, after), ("Left", False, visits[step] - after))
            ]
            for step, after in enumerate(visits[1:])
        }

    def context(self) -> dict[str, Any]:
        visits, groups = self.visits, self.groups()
        steps = [
            {
                "name": name,
                "visits": visits[place],
                "share": _share(visits[place], visits[0]),
                "bar": share_bar([Share(name, visits[place])], "count", total=visits[0]),
                "groups": [
                    (label, row["count"], _share(row["count"], visits[place]), [column.cell(row) for column in MET])
                    for label, row in (groups.get(place, ()) if visits[place] else ())
                ],
            }
            for place, name in enumerate(self.names)
        ]
        return {"steps": steps, "columns": MET, "sample": SAMPLED_VISITS if visits[0] > SAMPLED_VISITS else 0}

    def csv_rows(self) -> Iterator[list[Any]]:
        yield ["Step", "Name", "Group", "Visits", *(column.csv_label for column in MET)]
        groups = self.groups()
        for place, name in enumerate(self.names):
            yield [place + 1, name, "Reached", self.visits[place], *(None for _ in MET)]
            for label, row in groups.get(place, ()):
                yield [place + 1, name, label, row["count"], *(column.csv_value(row) for column in MET)]


@report_view(shareable=True)
def funnels(page: State, pk: int | None = None) -> HttpResponse:
    state, saved = page.of_visits(), page.project.funnels.all()
    funnel = saved.first() if pk is None else get_object_or_404(saved, pk=pk)
    context: dict[str, Any] = {"funnel": funnel, "create_url": state.link("funnel_create")}
    if funnel:
        matches, split = steps_of(funnel), state.choice("split", ["device", *VISIT_DIMENSIONS])
        query = FunnelQuery(state.project, state.period, matches, state.filters)
        steps = Steps(state, query, [step_text(match) for match in matches], split)
        context |= {
            "funnels": [
                Link(state.link("funnel", pk=each.pk) or "", each.name, current=each == funnel) for each in saved
            ],
            "steps": steps,
            "split": Column.of(split).label,
            "splits": [
                Link(state.url({"split": name}), Column.of(name).label, current=name == split)
                for name in VISIT_DIMENSIONS
            ],
            "table": _split_table(steps),
            "edit_url": state.link("funnel_edit", pk=funnel.pk),
        }
    return render_report(page, "behaviour/funnels.html", context)


@report_view(role=Role.EDITOR)
def edit_funnel(state: State, pk: int | None = None) -> HttpResponse:
    funnel = Funnel(project=state.project) if pk is None else get_object_or_404(state.project.funnels, pk=pk)
    return edit(state, FunnelForm, funnel, state.link("funnels") or "", lambda saved: state.link("funnel", pk=saved.pk))


def _split_table(steps: Steps) -> Table:
    state, names, dimension = steps.state, steps.names, steps.split

    def rows() -> list[Row]:
        return [
            row
            | {f"step{place}": visits for place, visits in enumerate(row["visits"])}
            | {"rate": 100 * row["visits"][-1] / row["visits"][0]}
            for row in steps.split_rows
        ]

    columns = [
        Column.of(dimension, link=lambda row: state.filtered(is_(dimension, row[dimension]))),
        *(Column(f"step{place}", f"Step {place + 1}", "count", name) for place, name in enumerate(names)),
        Column(
            "rate", "Completed", "percent", "The share of the first step’s visits that made the last.", samples="step0"
        ),
    ]
    return Table(state, "split", columns, rows, bar="step0", full=True, limit=15)


def _share(part: int, whole: int) -> str:
    return format_value(percent(part, whole), "percent")
