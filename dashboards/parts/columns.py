"""How one key of a row is named, explained and shown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from django.utils.html import conditional_escape, escape, format_html
from django.utils.safestring import SafeString

from raah.stats import dimensions
from raah.stats.metrics import METRICS, Metric
from raah.stats.query import Row
from raah.stats.values import NUMERIC_UNITS, format_value, value_name
from raah.store.tables import VITALS

FEW_SAMPLES = 20
NOTABLE = 0.02  # a smaller relative change is called neither good nor bad
RATINGS = {"good": "Good", "warn": "Needs work", "bad": "Poor"}
_CSV_UNITS = {"percent": " (%)", "ms": " (ms)", "seconds": " (s)"}


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    unit: str = "text"  # or a metric's unit
    description: str = ""
    better: Literal["higher", "lower", ""] = ""  # colours a change
    thresholds: tuple[float, float] | None = None  # good up to, poor above
    samples: str = ""  # the key that counts what the figure rests on
    link: Callable[[Row], str | None] | None = None
    render: Callable[[Row], str] | None = None  # replaces the cell's content; escaped unless it is marked safe
    sortable: bool = True
    in_csv: bool = True
    is_metric: bool = False

    @classmethod
    def of(cls, name: str, **changes: Any) -> "Column":
        """The column of a declared metric or dimension."""
        if metric := METRICS.get(name):
            return replace(_of_metric(metric), **changes)
        dimension = dimensions.find(name)
        return replace(cls(name, dimension.label, "dimension", dimension.description), **changes)

    @property
    def numeric(self) -> bool:
        return self.unit in NUMERIC_UNITS

    @property
    def csv_label(self) -> str:
        return self.label + _CSV_UNITS.get(self.unit, "")

    def csv_value(self, row: Row) -> Any:
        return self.text(row) if self.unit == "dimension" else row.get(self.key)

    def text(self, row: Row) -> str:
        value = row.get(self.key)
        return value_name(self.key, value) if self.unit == "dimension" else format_value(value, self.unit)

    def has_few(self, row: Row) -> bool:
        return row.get(self.key) is not None and 0 < (row.get(self.samples) or 0) < FEW_SAMPLES

    def rating(self, row: Row) -> str:
        value = row.get(self.key)
        if value is None or not self.thresholds:
            return ""
        good, poor = self.thresholds
        return "good" if value <= good else "warn" if value <= poor else "bad"

    def remark(self, row: Row) -> str:
        """What a reader should know about this very figure."""
        value, count = row.get(self.key), row.get(self.samples)
        if value is None:
            return ""
        if self.unit == "count" and self.text(row) != f"{value:,.0f}":
            return f"Exactly {value:,.0f}."
        rating = f"{RATINGS[self.rating(row)]}. " if self.thresholds else ""
        if self.has_few(row):
            return f"{rating}From only {count} sample{'s' * (count != 1)}, so it may well be chance."
        return f"{rating}From {count:,} samples." if rating and count else rating.strip()

    def html(self, row: Row, explained: bool = True) -> SafeString:
        if self.render:
            return conditional_escape(self.render(row))
        text, rating = self.text(row), self.rating(row)
        marks = {"unknown": row.get(self.key) is None, "few": self.has_few(row), f"rated rated-{rating}": rating}
        classes = " ".join(name for name, applies in marks.items() if applies)
        tip = self.remark(row) if explained else ""
        if not (classes or tip):
            return escape(text)
        spoken = f'<span class="visually-hidden"> ({RATINGS[rating].lower()})</span>' if rating else ""
        explanation = format_html(' data-tip="{}"', tip) if tip else ""
        return format_html('<span class="{}"{}>{}{}</span>', classes, explanation, text, SafeString(spoken))

    def linked(self, row: Row) -> SafeString:
        # A long name is cut short, so its title gives the whole.
        text = "" if self.numeric or self.render else self.text(row)
        title = format_html(' title="{}"', text) if len(text) > 24 else ""
        if url := self.link and self.link(row):
            return format_html('<a href="{}"{}>{}</a>', url, title, self.html(row))
        return format_html("<span{}>{}</span>", title, self.html(row))

    def cell(self, row: Row, before: Row | None = None) -> SafeString:
        change = (self.change(row, before) or SafeString('<span class="change"></span>')) if before else ""
        kind = "number" if self.numeric else "text"
        return format_html('<td class="{}">{} {}</td>', kind, self.linked(row) if self.link else self.html(row), change)

    def change(self, row: Row, before: Row) -> SafeString:
        """Relative, except that a rate changes by points. Nothing is said where there is nothing to compare with."""
        now, then = row.get(self.key), before.get(self.key)
        if now is None or then is None or (not then and self.unit != "percent"):
            return SafeString()
        by = now - then if self.unit == "percent" else 100 * (now - then) / abs(then)
        size = f"{abs(by):,.{0 if abs(by) >= 10 else 1}f}".removesuffix(".0")
        suffix = " pt" if self.unit == "percent" else "%"
        if size == "0":
            return format_html('<span class="change">0{}</span>', suffix)
        sure = (
            self.better and abs(now - then) >= NOTABLE * abs(then) and not (self.has_few(row) or self.has_few(before))
        )
        tone = ("good" if (by > 0) == (self.better == "higher") else "bad") if sure else ""
        return format_html('<span class="change {}">{} {}{}</span>', tone, "↑" if by > 0 else "↓", size, suffix)


def columns_of(columns: Iterable[str | Column]) -> list[Column]:
    return [Column.of(column) if isinstance(column, str) else column for column in columns]


def needed_by(columns: Iterable[Column]) -> list[str]:
    """The metrics to ask for, to show these columns."""
    metrics = [column for column in columns if column.is_metric]
    return list(
        dict.fromkeys([column.key for column in metrics] + [column.samples for column in metrics if column.samples])
    )


def _of_metric(metric: Metric) -> Column:
    estimated = metric.shape in ("ratio", "percentile") and metric.name != "conversion_rate"
    # More requests or samples is neither good nor bad.
    welcome = metric.family.group == "traffic" or metric.name.endswith("_good")
    return Column(
        metric.name,
        metric.label,
        metric.unit,
        metric.description,
        better="lower" if metric.lower_is_better else "higher" if welcome else "",
        thresholds=VITALS.get(metric.name.partition("_")[0]) if metric.shape == "percentile" else None,
        samples=metric.samples if estimated else "",
        is_metric=True,
    )
