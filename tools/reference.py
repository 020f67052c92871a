"""Writes docs/reference.md from the declarations: `python -m tools.reference`."""

import os
from pathlib import Path

import django

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
INTRODUCTION = """# Metrics and dimensions

The names that [queries](query-api.md), filters and alerts take. `python -m tools.reference` writes this page.

Every `_p75` also comes as `_p50`, `_p90`, `_p95` and `_p99`.
"""


def text() -> str:
    from raah.stats import dimensions
    from raah.stats.metrics import METRICS

    lines = [INTRODUCTION]
    for group in dimensions.GROUPS:
        lines += [f"## Metrics of {group}\n", "| metric | unit | meaning |", "|---|---|---|"]
        lines += [
            f"| `{metric.name}` | {metric.unit} | {metric.description} |"
            for metric in METRICS.values()
            if metric.family.group == group and (metric.shape != "percentile" or metric.name.endswith("_p75"))
        ]
        lines.append("")
    lines += ["## Dimensions\n", "| dimension | of | values |", "|---|---|---|"]
    for dimension in (*dimensions.DIMENSIONS.values(), dimensions.find("prop:NAME")):
        groups = "all" if dimension.groups == dimensions.GROUPS else ", ".join(dimension.groups)
        narrows = " Naming it narrows the query to custom events." * dimension.of_custom_events
        lines.append(f"| `{dimension.name}` | {groups} | {dimension.description}{narrows} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "raah.settings")
    django.setup()
    PAGE.write_text(text())
