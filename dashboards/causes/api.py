from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from dashboards.api.base import Question, QuestionBody, QuestionView
from raah.stats.explain import explain, parse_baseline
from raah.stats.explain.findings import Kind, Verdict
from raah.stats.impact import findings, impact
from raah.stats.parse import parse_filter


def _figure(help_text: str = "") -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text=help_text)


def _omitted_days() -> serializers.ListField:
    return serializers.ListField(child=serializers.DateField(), help_text="Days that keep only daily totals.")


class ExplainBody(QuestionBody):
    metric = serializers.CharField()
    baseline_from = serializers.CharField(required=False, help_text="By default as long a period, just before.")
    baseline_to = serializers.CharField(required=False)


class PhaseAnswer(serializers.Serializer):
    name = serializers.CharField()
    baseline = serializers.FloatField(help_text="The phase's mean, in ms.")
    value = serializers.FloatField()


class CauseAnswer(serializers.Serializer):
    segment = serializers.DictField(
        child=serializers.CharField(), help_text="One or two dimensions, with a value each."
    )
    kind = serializers.CharField(help_text=f"One of {', '.join(get_args(Kind))}.")
    share = serializers.FloatField(help_text="Its percentage of the change.")
    baseline = _figure()
    value = _figure()
    visits = serializers.IntegerField(help_text="The segment's visits in the period.")
    baseline_traffic = _figure("Its percentage of the baseline's samples.")
    traffic = _figure("Its percentage of the period's samples.")
    phase = PhaseAnswer(allow_null=True)
    recurring = serializers.BooleanField(help_text="It did much the same a day or a week earlier.")
    aliases = serializers.ListField(child=serializers.DictField(), help_text="Other names for the same traffic.")
    sentence = serializers.CharField()


class ExplainAnswer(serializers.Serializer):
    metric = serializers.CharField()
    verdict = serializers.ChoiceField(get_args(Verdict))
    summary = serializers.CharField()
    baseline = _figure("A count or a sum is scaled to the period's length.")
    value = _figure()
    baseline_from = serializers.DateTimeField()
    baseline_to = serializers.DateTimeField()
    causes = CauseAnswer(many=True)
    phase = PhaseAnswer(allow_null=True)
    cycle = serializers.CharField(allow_null=True, help_text="day or week, if the same times then were looked at too.")
    new_releases = serializers.ListField(child=serializers.CharField())
    omitted_days = _omitted_days()


@extend_schema(tags=["Questions"], request=ExplainBody, responses=ExplainAnswer)
class ExplainView(QuestionView):
    """The smallest set of segments that accounts for a metric's change; none if it is noise or is everywhere."""

    body = ExplainBody

    def answer(self, question: Question) -> dict[str, Any]:
        baseline = parse_baseline(question.field("baseline_from", str, None), question.field("baseline_to", str, None))
        metric = question.field("metric", str)
        return explain(question.project, metric, question.period, question.filters, baseline).as_json()


class ImpactBody(QuestionBody):
    goal = serializers.ListField(help_text='A filter on actions, such as `["event", "is", ["Buy"]]`.')


class FactorAnswer(serializers.Serializer):
    factor = serializers.ChoiceField(get_args(findings.Kind))
    value = serializers.CharField(allow_null=True, help_text="An error's group, an endpoint, or a script's host.")
    visits = serializers.IntegerField(help_text="Those that met it before they converted or left.")
    effect = _figure("On their conversion rate, against like visits, in percentage points.")
    low = _figure("With `high`, the 95 % interval.")
    high = _figure()
    significant = serializers.BooleanField(help_text="It goes with fewer conversions, allowing for all factors tried.")
    lost_conversions = serializers.IntegerField(allow_null=True)
    lost_revenue = serializers.DictField(child=serializers.FloatField(), help_text="By currency.")
    conversion_rate = _figure("Of those of its visits that could be compared.")
    enough_data = serializers.BooleanField(help_text="If false, the estimates are null.")


class ImpactAnswer(serializers.Serializer):
    factors = FactorAnswer(many=True)
    visits = serializers.IntegerField()
    conversions = serializers.IntegerField()
    sampled = serializers.FloatField(help_text="The percentage of visitors on whom the factors' figures rest.")
    omitted_days = _omitted_days()


@extend_schema(tags=["Questions"], request=ImpactBody, responses=ImpactAnswer)
class ImpactView(QuestionView):
    """What goes with fewer conversions, the largest sure loss first. These are associations, not proofs."""

    body = ImpactBody

    def answer(self, question: Question) -> dict[str, Any]:
        goal = parse_filter(question.field("goal", list))
        return impact(question.project, question.period, goal, question.filters).as_json()
