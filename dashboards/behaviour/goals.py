from typing import Any, Unpack

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from dashboards.behaviour.editing import edit
from dashboards.behaviour.rates import CONVERSIONS, RATE
from dashboards.models import Goal
from dashboards.models.goals import check_room_for_goal, clean_action
from dashboards.parts import Breakdown, Column, State, Table, render_report, report_view
from dashboards.parts.dates import Dates
from dashboards.parts.tables import TableOptions
from raah.projects.access import Role
from raah.stats.conversions import count_goals
from raah.stats.query import Match, Row


class GoalTable(Table):
    def __init__(self, state: State, goals: list[Goal], **options: Unpack[TableOptions]) -> None:
        self.goals = goals
        name = Column("name", "Goal", link=lambda row: state.link("goal", pk=row["pk"]))
        columns: list[str | Column] = [name, Column("value", "Page or event"), CONVERSIONS, "visitors", RATE]
        options["bar"] = CONVERSIONS.key
        super().__init__(state, "goals", columns, self._ranked, **options)
        self.compared.append(RATE.key)

    def earlier_rows(self, rows: list[Row]) -> list[Row | None]:
        before = {row["pk"]: row for row in self._counted(self.state.earlier)} if self.state.earlier else {}
        return [before.get(row["pk"]) for row in rows]

    def _ranked(self) -> list[Row]:
        return sorted(self._counted(self.state.dates), key=lambda row: -(row["visits"] or 0))

    def _counted(self, dates: Dates) -> list[Row]:
        state = self.state
        counts = state.take(
            count_goals(state.project, dates.period, [goal.match for goal in self.goals], state.filters)
        )
        return [
            row | {"pk": goal.pk, "name": goal.name, "value": goal.value}
            for goal, row in zip(self.goals, counts, strict=True)
        ]


@report_view(shareable=True)
def goals(page: State) -> HttpResponse:
    state = page.of_visits()
    saved = list(state.project.goals.all())
    event = Column.of("event", link=lambda row: state.link("event", query={"name": row["event"]}))
    context = {
        "goals": GoalTable(state, saved, limit=len(saved)) if saved else None,
        "events": Breakdown(
            state,
            event,
            ["events", "visitors", "conversion_rate"],
            compare=True,
            full=True,
            limit=20,
            empty='No custom event in this period. Send one with raah.track("Signup", {plan: "pro"}).',
        ),
        "revenue": revenue_table(state),
        "create_url": state.link("goal_create"),
    }
    return render_report(page, "behaviour/goals.html", context)


def revenue_table(state: State) -> Table | None:
    rows = state.narrowed(Match("currency", "is_not", (None,))).rows(["revenue", "events"], ["currency"])
    for row in rows:
        row["mean"] = row["revenue"] and row["events"] and row["revenue"] / row["events"]
    columns: list[str | Column] = [
        "currency",
        "revenue",
        Column.of("events", label="Payments"),
        Column("mean", "Average", "money"),
    ]
    return Table(state, "revenue", columns, rows) if rows else None


class GoalForm(forms.ModelForm):
    class Meta:
        model = Goal
        fields = ["name", "kind", "value"]
        labels = {"kind": "Counts a", "value": "Event or page"}
        widgets = {
            "kind": forms.RadioSelect,
            "value": forms.TextInput({"list": "actions", "autocomplete": "off"}),
        }

    def clean(self) -> dict[str, Any]:
        fields = self.cleaned_data
        if not self.instance.pk:
            check_room_for_goal(self.instance.project)
        if (
            "kind" in fields
            and "value" in fields
            and (not self.instance.pk or {"kind", "value"} & {*self.changed_data})
        ):
            fields["value"] = clean_action(fields["kind"], fields["value"])
        return fields


@report_view(role=Role.EDITOR)
def edit_goal(state: State, pk: int | None = None) -> HttpResponse:
    event = state.request.GET.get("event", "")
    goal = (
        Goal(project=state.project, name=event, value=event)
        if pk is None
        else get_object_or_404(state.project.goals, pk=pk)
    )
    back = state.link("goals") or ""
    return edit(state, GoalForm, goal, back, lambda _: back)
