from typing import Any

from rest_framework import serializers

from dashboards.models import Goal
from dashboards.models.goals import ActionKind, check_room_for_goal, clean_action
from raah.projects.api import ProjectViewSet


class GoalSerializer(serializers.ModelSerializer):
    filter = serializers.SerializerMethodField(help_text="The goal as a filter, for queries, funnels and impact.")

    class Meta:
        model = Goal
        fields = ["id", "name", "kind", "value", "filter"]

    def get_filter(self, goal: Goal) -> list[Any]:
        return goal.match.as_json()

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        old = self.instance
        if not old:
            check_room_for_goal(self.context["project"])
        kind = fields.get("kind", old.kind if old else ActionKind.EVENT)
        # Cleaning decodes, which must happen to a value only once.
        if "value" in fields or (old and kind != old.kind):
            fields["value"] = clean_action(kind, fields.get("value", old.value if old else ""))
        return fields


class GoalViewSet(ProjectViewSet):
    """A goal is a custom event, or a visit to a page."""

    queryset = Goal.objects.all()
    serializer_class = GoalSerializer
