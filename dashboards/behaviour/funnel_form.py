from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from dashboards.behaviour.actions import read_action, step_text
from dashboards.models import Funnel
from dashboards.models.goals import action_match, clean_action
from raah.stats.funnels import MAX_STEPS, MIN_STEPS
from raah.stats.query import Match

HELP = "A step is a page’s path, such as /pricing or /blog/*, or an event’s name. Leave the rest empty."


def steps_of(funnel: Funnel) -> list[Match]:
    return [Match(dimension, operator, tuple(values)) for dimension, operator, values in funnel.steps or ()]


class FunnelForm(forms.ModelForm):
    class Meta:
        model = Funnel
        fields = ["name"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.saved = {step_text(step): step for step in steps_of(self.instance)}
        texts = [step_text(step) for step in steps_of(self.instance)]
        for place in range(MAX_STEPS):
            self.fields[f"step{place + 1}"] = forms.CharField(
                label=f"Step {place + 1}",
                initial=texts[place] if place < len(texts) else "",
                help_text="" if place else HELP,
                max_length=500,
                required=False,
                widget=forms.TextInput({"list": "actions", "autocomplete": "off"}),
            )

    def clean(self) -> dict[str, Any]:
        texts = [text for place in range(MAX_STEPS) if (text := self.cleaned_data.get(f"step{place + 1}"))]
        if len(texts) < MIN_STEPS:
            raise ValidationError(f"A funnel needs at least {MIN_STEPS} steps.")
        self.instance.steps = [(self.saved.get(text) or _step(text)).as_json() for text in texts]
        return self.cleaned_data


def _step(text: str) -> Match:
    kind, value = read_action(text)
    try:
        return action_match(kind, clean_action(kind, value))
    except ValidationError:
        raise ValidationError(f"“{text}” is neither a path nor an address.") from None
