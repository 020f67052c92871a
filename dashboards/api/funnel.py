from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from dashboards.api.base import Question, QuestionBody, QuestionView, RowsAnswer, rows_answer
from raah.stats import funnels


class FunnelBody(QuestionBody):
    steps = serializers.ListField(
        child=serializers.ListField(),
        min_length=funnels.MIN_STEPS,
        max_length=funnels.MAX_STEPS,
        help_text='Filters on actions, such as `["page", "is", ["/pricing"]]`.',
    )
    dimension = serializers.ChoiceField(funnels.VISIT_DIMENSIONS, required=False)


@extend_schema(tags=["Questions"], request=FunnelBody, responses=RowsAnswer)
class FunnelView(QuestionView):
    """How many visits made the steps in order, with anything between. Each row's `visits` has a count for each step."""

    body = FunnelBody

    def answer(self, question: Question) -> dict[str, Any]:
        steps = funnels.parse_steps(question.field("steps", list))
        query = funnels.FunnelQuery(question.project, question.period, steps, question.filters)
        return rows_answer(funnels.count(query, question.field("dimension", str, None)))
