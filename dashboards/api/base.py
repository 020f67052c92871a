"""What the endpoints that answer questions share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from raah.projects.api import project_for
from raah.projects.models import Project
from raah.stats.dimensions import unknown_name
from raah.stats.parse import parse_filters, parse_period
from raah.stats.query import Filter, InvalidQuery, Period, Result

_KINDS = {str: "text", int: "a whole number", list: "a list"}
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell half a character, which no answer could hold
_REQUIRED: Any = object()


# It only describes a body for the reference. Checking is `Question`'s, as a serializer would outlast a small query.
class QuestionBody(serializers.Serializer):
    project = serializers.CharField(help_text="The project's id: proj_…")
    vars()["from"] = serializers.CharField(help_text="A local date, or an ISO 8601 instant.")
    to = serializers.CharField(help_text="A local date, which is included, or an instant, which is not.")
    filters = serializers.ListField(
        child=serializers.ListField(),
        required=False,
        help_text='Each is `[dimension, operator, values]`, `["did", filter]` or `["did_not", filter]`. All apply.',
    )


class RowsAnswer(serializers.Serializer):
    rows = serializers.ListField(child=serializers.DictField())
    omitted_days = serializers.ListField(
        child=serializers.DateField(),
        required=False,
        help_text="Days left out, because they keep only daily totals that cannot answer this question.",
    )


def rows_answer(result: Result) -> dict[str, Any]:
    return {"rows": result.rows} | ({"omitted_days": result.omitted_days} if result.omitted_days else {})


@dataclass(frozen=True)
class Question:
    project: Project
    period: Period
    filters: Sequence[Filter]
    body: dict[str, Any]

    def field(self, name: str, kind: type, default: Any = _REQUIRED) -> Any:
        return _field(self.body, name, kind, default)

    def names(self, name: str, default: Any = _REQUIRED) -> list[str]:
        names: list[str] = self.field(name, list, default)
        if not all(isinstance(one, str) and not _SURROGATE.search(one) for one in names):
            raise InvalidQuery(f"{name} must be a list of names.")
        return names


class QuestionView(APIView):
    """Set `body` to a `QuestionBody` with the endpoint's own fields, and write `answer`."""

    body: type[QuestionBody]

    def answer(self, question: Question) -> dict[str, Any]:
        raise NotImplementedError

    def post(self, request: Request) -> Response:
        body = request.data
        if not isinstance(body, dict):
            raise InvalidQuery("The body must be a JSON object.")
        project = project_for(request, _field(body, "project", str))
        # A misspelt `filters` must not quietly give unfiltered figures.
        known = list(self.body._declared_fields)
        if unknown := [name for name in body if name not in known]:
            raise unknown_name("field", unknown[0], known)
        period = parse_period(_field(body, "from", str), _field(body, "to", str))
        return Response(self.answer(Question(project, period, parse_filters(_field(body, "filters", list, [])), body)))


def _field(body: dict[str, Any], name: str, kind: type, default: Any = _REQUIRED) -> Any:
    value = body.get(name)
    if value is None:
        if default is _REQUIRED:
            raise InvalidQuery(f"{name} is required.")
        return default
    if type(value) is not kind:
        raise InvalidQuery(f"{name} must be {_KINDS[kind]}.")
    return value
