from typing import Any

from django import forms

from alerts import editing
from alerts.models import Channel


def checkboxes(label: str, help_text: str = "") -> forms.ModelMultipleChoiceField:
    """Its form sets the queryset."""
    return forms.ModelMultipleChoiceField(
        None, required=False, label=label, help_text=help_text, widget=forms.CheckboxSelectMultiple
    )


class CheckedForm(forms.ModelForm):
    """Lets the model check itself only once every field is valid. Before that it would repeat what they have said."""

    def _post_clean(self) -> None:
        if not self.errors:
            super()._post_clean()  # type: ignore[misc]


class WatchForm(CheckedForm):
    channels = checkboxes("Tell")

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        available = Channel.of(self.instance.project)
        self.fields["channels"].queryset = available  # type: ignore[attr-defined]
        if not self.instance.pk:
            self.initial["channels"] = list(available)
        if not available:
            self.fields["channels"].help_text = "There is no channel yet. You can add one after this."

    def save(self, commit: bool = True) -> Any:
        with editing.saving(self.instance):
            return super().save()
