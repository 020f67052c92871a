from datetime import UTC, datetime

from dashboards.behaviour.reports import GROUPS
from dashboards.parts.filters import encode_filter
from raah.stats.query import Match
from tests.access import Expect
from tests.access.world import markup


def expectations(world):
    project, page = world.project, f"/{markup('page')}"
    on_page = Match("page", "is", (page,))
    goal = project.goals.create(name=markup("goal"), kind="event", value=markup("event"))
    funnel = project.funnels.create(name=markup("funnel"), steps=[on_page.as_json(), goal.match.as_json()])
    project.segments.create(name=markup("segment"), filters=[on_page.as_json()])
    project.notes.create(day=project.today(), text=markup("note"))
    subscription = project.subscriptions.create(email="reader@example.org", due_at=datetime(2099, 1, 1, tzinfo=UTC))
    return [
        Expect("overview", "shared"),
        Expect("overview", "shared", query={"filter": encode_filter(on_page), "period": "today"}),
        Expect("filter_values", "shared", query={"add.dimension": "page"}),
        Expect("realtime", "shared"),
        Expect("reports", "shared"),
        *(Expect("report", "shared", dimension=name) for names in GROUPS.values() for name in names),
        Expect("campaigns", "shared"),
        Expect("goals", "shared"),
        Expect("goal", "shared", pk=goal.pk),
        Expect("goal_create", "editor"),
        Expect("goal_edit", "editor", pk=goal.pk),
        Expect("event", "shared", query={"name": markup("event")}),
        Expect("funnels", "shared"),
        Expect("funnel", "shared", pk=funnel.pk),
        Expect("funnel_create", "editor"),
        Expect("funnel_edit", "editor", pk=funnel.pk),
        Expect("journeys", "shared"),
        Expect("journey_visits", "viewer", status=302, query={"start": page}),
        Expect("segments", "editor"),
        Expect("notes", "editor"),
        Expect("subscriptions", "editor"),
        Expect("unsubscribe", "public", token=subscription.token),
        Expect("api_query", "any key", status=405),
        Expect("api_funnel", "any key", status=405),
        Expect("api_goals", "read key", post="manage key"),
        Expect("api_goals_item", "read key", post="manage key", pk=goal.pk),
        Expect("api_docs", "public"),
        Expect("api_schema", "public"),
    ]
