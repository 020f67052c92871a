import math
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import models

from alerts.models.base import BaseWatch, between
from raah.stats import catalog, metrics
from raah.stats.parse import EARLIEST, parse_filters
from raah.stats.query import Did, Filter, InvalidQuery, Period, Query

USUAL_MIN_SAMPLES = 20


class Rule(BaseWatch):
    """A condition on what real visitors see. The API calls it an alert."""

    class Kind(models.TextChoices):
        THRESHOLD = "threshold", "A metric passes a threshold"
        CHANGE = "change", "A metric differs from the same hours of earlier weeks"
        NEW_ERROR = "new_error", "An error is new, or returns"
        SILENCE = "silence", "Traffic stops"

    class State(models.TextChoices):
        OK = "ok", "OK"
        FIRING = "firing"
        NO_DATA = "no_data", "No data"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.THRESHOLD)
    metric = models.CharField(max_length=50, blank=True)
    filters = models.JSONField(default=list, blank=True)
    # In the metric's unit; for a change, in percent of the usual value.
    above = models.FloatField(null=True, blank=True)
    below = models.FloatField(null=True, blank=True)
    window_minutes = models.PositiveIntegerField(default=10, validators=between(1, 1440))
    # Null leaves it to the kind and the metric.
    min_samples = models.PositiveIntegerField(null=True, blank=True, validators=between(0, 10**9))
    evaluations_to_fire = models.PositiveIntegerField(default=2, validators=between(1, 1000))
    evaluations_to_clear = models.PositiveIntegerField(default=4, validators=between(1, 1000))
    # The ready-made rule that it began as.
    preset = models.CharField(max_length=30, blank=True, editable=False)

    state = models.CharField(max_length=10, choices=State, default=State.NO_DATA, editable=False)
    value = models.FloatField(null=True, editable=False)
    # Why there is no data.
    note = models.CharField(max_length=400, blank=True, editable=False)

    class Meta:
        ordering = ["name", "pk"]

    @property
    def runs(self) -> tuple[int, int]:
        """One new error is news by itself."""
        return 1 if self.kind == self.Kind.NEW_ERROR else self.evaluations_to_fire, self.evaluations_to_clear

    @property
    def window(self) -> timedelta:
        return timedelta(minutes=self.window_minutes)

    @property
    def measure(self) -> metrics.Metric:
        return metrics.find(self.metric)

    @property
    def conditions(self) -> tuple[Filter, ...]:
        return parse_filters(self.filters)

    @property
    def adds_up(self) -> bool:
        """Whether the metric is an amount, for which no samples mean 0 and missing data means too little."""
        return self.measure.shape in ("count", "sum")

    @property
    def needed_samples(self) -> int:
        if self.min_samples is not None:
            return self.min_samples
        return 0 if self.adds_up and self.kind in (self.Kind.THRESHOLD, self.Kind.NEW_ERROR) else USUAL_MIN_SAMPLES

    @property
    def subject(self) -> tuple[object, ...]:
        """What it looks at. Once that changes, an open incident is about something else."""
        return self.kind, self.metric, self.filters

    def clean(self) -> None:
        if self.kind in (self.Kind.THRESHOLD, self.Kind.CHANGE):
            self._clean_limits()
        else:
            self.above = self.below = None
            self.metric = "errors" if self.kind == self.Kind.NEW_ERROR else self.metric or "pageviews"
        field = "metric"
        try:
            if self.kind == self.Kind.SILENCE and self.measure.shape != "count":
                raise InvalidQuery("Only a count, such as pageviews, can stop.")
            metrics.find(self.metric)
            field = "filters"
            catalog.check(Query(self.project, Period(EARLIEST, EARLIEST), [self.metric], (), self.conditions))
        except InvalidQuery as error:
            raise ValidationError({field: str(error)}) from None
        self.filters = [one.as_json() for one in self.conditions]
        matches = (one.match if isinstance(one, Did) else one for one in self.conditions)
        if any("\0" in text for match in matches for text in (match.dimension, *map(str, match.values))):
            raise ValidationError({"filters": "No stored value holds a NUL character."})

    def _clean_limits(self) -> None:
        limits = {name: limit for name in ("above", "below") if (limit := getattr(self, name)) is not None}
        if not self.metric:
            raise ValidationError({"metric": "Choose a metric."})
        if not limits:
            raise ValidationError({"above": "Give a limit to be above, or one to be below."})
        for name, limit in limits.items():
            if not math.isfinite(limit):
                raise ValidationError({name: "Give a number."})
            if self.kind == self.Kind.CHANGE and not 0 < limit < (100 if name == "below" else 1e9):
                raise ValidationError({name: f"Give a percentage, such as 30 for 30 % {name} the usual value."})
        if self.kind == self.Kind.THRESHOLD and limits.get("below", -math.inf) > limits.get("above", math.inf):
            raise ValidationError({"below": "Every value is above the one limit or below the other."})
