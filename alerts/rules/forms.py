from collections import defaultdict
from typing import Any

from django import forms
from django.conf import settings

from alerts.forms import WatchForm
from alerts.models import Rule
from alerts.rules.filter_field import FiltersField
from raah.stats.metrics import METRICS

UNITS = {"ms": " (ms)", "percent": " (%)", "seconds": " (seconds)"}


def metric_choices() -> list[tuple[str, list[tuple[str, str]]]]:
    groups = defaultdict(list)
    for metric in METRICS.values():
        groups[metric.family.group.title()].append((metric.name, metric.label + UNITS.get(metric.unit, "")))
    return list(groups.items())


class RuleForm(WatchForm):
    metric = forms.ChoiceField(choices=metric_choices, required=False)
    filters = FiltersField(required=False, label="Only where", help_text="One value a line. Any of them may match.")

    class Meta:
        model = Rule
        fields = ["name", "kind", "metric", "filters", "above", "below", "window_minutes", "min_samples", "channels"]
        fields += ["evaluations_to_fire", "evaluations_to_clear"]
        widgets = {"kind": forms.RadioSelect, "min_samples": forms.NumberInput({"placeholder": "Automatic"})}
        labels = {
            "kind": "Fire when",
            "window_minutes": "Window (minutes)",
            "min_samples": "Minimum samples",
            "evaluations_to_fire": "Evaluations to fire",
            "evaluations_to_clear": "Evaluations to clear",
        }
        help_texts = {
            "min_samples": "With fewer, it neither fires nor clears.",
            "evaluations_to_fire": f"In a row, {settings.RAAH_ALERT_INTERVAL:g} s apart.",
        }

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name in ("above", "below"):
            if self.initial[name] is not None:
                self.initial[name] = repr(self.initial[name]).removesuffix(".0")

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("kind") == Rule.Kind.SILENCE:
            # The form hides the metric for this kind. Only the API can choose another count.
            given["metric"] = self.instance.metric if self.instance.kind == Rule.Kind.SILENCE else "pageviews"
        return given
