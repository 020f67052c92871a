"""A rule's filters as rows of a form."""

from collections.abc import Mapping
from typing import Any

from django import forms

from raah.stats.dimensions import PROP_PREFIX
from raah.stats.phrases import SUBJECTS, TESTS
from raah.stats.values import value_name, value_named


class FilterRows(forms.Widget):
    template_name = "alerts/rules/filter_rows.html"
    use_fieldset = True

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return {"name": name, "rows": [*map(_row, value or []), {}], "dimensions": SUBJECTS, "tests": TESTS}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Any]:
        columns = (data.getlist(f"{name}.{part}") for part in ("dimension", "property", "test", "values"))
        return [_filter(*row) for row in zip(*columns, strict=False) if row[0]]

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False


def _row(one: list[Any]) -> Mapping[str, str]:
    scope, (dimension, operator, values) = (f"{one[0]}:", one[1]) if len(one) == 2 else ("", one)
    is_property = dimension.startswith(PROP_PREFIX)
    return {
        "dimension": PROP_PREFIX if is_property else dimension,
        "property": dimension.removeprefix(PROP_PREFIX) if is_property else "",
        "test": scope + operator,
        "text": "\n".join(value_name(dimension, None) if value is None else str(value) for value in values),
    }


def _filter(dimension: str, property: str, test: str, text: str) -> list[Any]:
    dimension += property.strip() if dimension == PROP_PREFIX else ""
    scope, _, operator = test.rpartition(":")
    typed = [line.strip() for line in text.splitlines() if line.strip()]
    values = [value_named(dimension, line) for line in typed] if operator in ("is", "is_not") else typed
    return [scope, [dimension, operator, values]] if scope else [dimension, operator, values]


class FiltersField(forms.Field):
    widget = FilterRows
