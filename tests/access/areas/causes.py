import json

from tests.access import Expect
from tests.access.world import markup


def expectations(world):
    goal = world.project.goals.create(name=markup("priced goal"), kind="page", value="/pricing")
    timing = {"metric": "duration_p95", "period": "today", "filter": json.dumps(["release", "is", [markup("release")]])}
    return [
        Expect("explain", "viewer"),
        Expect("explain", "viewer", query=timing),
        Expect("impact", "viewer", query={"goal": goal.pk}),
        Expect("api_explain", "any key", status=405),
        Expect("api_impact", "any key", status=405),
    ]
