from typing import Any, Literal

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers

from dashboards.api.base import Question, QuestionBody, QuestionView, RowsAnswer, rows_answer
from raah.stats import engine
from raah.stats.catalog import MAX_ROWS
from raah.stats.dimensions import DIMENSIONS
from raah.stats.metrics import METRICS
from raah.stats.query import InvalidQuery, Query


class QueryBody(QuestionBody):
    metrics = serializers.ListField(
        child=serializers.ChoiceField([(name, one.description) for name, one in METRICS.items()])
    )
    dimensions = serializers.ListField(
        child=serializers.CharField(), required=False, help_text=f"Any of {', '.join(DIMENSIONS)}, or prop:NAME."
    )
    order_by = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text='Pairs such as `["visitors", "desc"]`. By default time, then the first metric, largest first.',
    )
    limit = serializers.IntegerField(
        required=False, min_value=1, max_value=MAX_ROWS, help_text="By default 100, or every bucket of a time series."
    )
    offset = serializers.IntegerField(required=False, min_value=0)


EXAMPLE = {
    "project": "proj_…",
    "from": "2026-03-01",
    "to": "2026-03-31",
    "metrics": ["visitors", "bounce_rate", "lcp_p75"],
    "dimensions": ["utm_campaign"],
    "filters": [["device", "is", ["Mobile"]]],
}


@extend_schema(
    tags=["Questions"],
    request=QueryBody,
    responses=RowsAnswer,
    examples=[OpenApiExample("Campaigns on phones", EXAMPLE, request_only=True)],
)
class QueryView(QuestionView):
    """Metrics for a period, split by dimensions and narrowed by filters."""

    body = QueryBody

    def answer(self, question: Question) -> dict[str, Any]:
        query = Query(
            question.project,
            question.period,
            question.names("metrics"),
            question.names("dimensions", []),
            question.filters,
            [_ordering(pair) for pair in question.field("order_by", list, [])],
            question.field("limit", int, None),
            question.field("offset", int, 0),
        )
        return rows_answer(engine.run(query))


def _ordering(pair: Any) -> tuple[str, Literal["asc", "desc"]]:
    match pair:
        case [str(name), "asc" | "desc" as direction]:
            return name, direction
    raise InvalidQuery('order_by is a list of pairs, each [name, "asc"] or [name, "desc"].')
