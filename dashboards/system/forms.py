from collections.abc import Iterator
from typing import Any

from django import forms

from raah.operations import erasure, retention
from raah.stats.dimensions import PROP_PREFIX
from raah.stats.parse import parse_filter
from raah.stats.phrases import OPERATORS, SUBJECTS
from raah.stats.query import Filter
from raah.stats.values import value_named

CONDITIONS = 3


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[("csv", "CSV"), ("jsonl", "JSON Lines"), ("parquet", "Parquet")])


class RetentionForm(forms.Form):
    days = forms.IntegerField(
        label="Days to keep",
        required=False,
        min_value=retention.FEWEST_DAYS,
        max_value=retention.MOST_DAYS,
        help_text="Leave it empty to keep them for good.",
    )


class ErasureForm(forms.Form):
    first = forms.DateField(label="From", widget=forms.DateInput({"type": "date"}))
    last = forms.DateField(label="To", widget=forms.DateInput({"type": "date"}))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = {"": "No condition", **SUBJECTS, PROP_PREFIX: "Event property, as name=value"}
        for row in range(CONDITIONS):
            label = "And where" if row else "Where"
            self.fields[f"dimension{row}"] = forms.ChoiceField(label=label, choices=choices, required=False)
            self.fields[f"operator{row}"] = forms.ChoiceField(label="Test", choices=OPERATORS.items(), required=False)
            self.fields[f"value{row}"] = forms.CharField(label="Value", required=False)

    def conditions(self) -> list[list[forms.BoundField]]:
        return [[self[f"{name}{row}"] for name in ("dimension", "operator", "value")] for row in range(CONDITIONS)]

    def clean(self) -> None:
        # Half a condition is refused, since leaving it out would erase more than was meant.
        for row in range(CONDITIONS):
            dimension, value = (self.cleaned_data.get(f"{name}{row}") for name in ("dimension", "value"))
            if value and not dimension:
                self.add_error(f"dimension{row}", "Choose what this value is.")
            elif dimension and not value:
                self.add_error(f"value{row}", "Give a value, or choose “No condition”.")
            elif dimension == PROP_PREFIX and "=" not in str(value):
                self.add_error(f"value{row}", "Give the property and its value, as in plan=pro.")

    def filters(self) -> Iterator[Filter]:
        for row in range(CONDITIONS):
            dimension, operator, text = (
                self.cleaned_data[f"{name}{row}"] for name in ("dimension", "operator", "value")
            )
            if dimension == PROP_PREFIX:
                name, _, text = text.partition("=")
                dimension, text = dimension + name.strip(), text.strip()
            if dimension:
                value = value_named(dimension, text) if operator in ("is", "is_not") else text
                yield parse_filter([dimension, operator, [value]])

    def erasure(self) -> dict[str, Any]:
        return erasure.describe(self.cleaned_data["first"], self.cleaned_data["last"], list(self.filters()))
