"""What a report's URL asks for: dates, filters and a comparison."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlencode

from django.http import QueryDict

from dashboards.navigation import carried, page_url
from dashboards.parts.dates import ALL_TIME, COMPARISONS, DEFAULT, PRESETS, Dates, dates_between, preset_dates
from dashboards.parts.filters import applies, decode_filter, encode_filter, for_visits, with_filters
from raah.errors import RaahError
from raah.projects.access import ProjectRequest
from raah.projects.models import Project
from raah.stats import engine
from raah.stats.catalog import MAX_ROWS
from raah.stats.parse import MAX_FILTERS
from raah.stats.query import Filter, Match, Period, Query, Result, Row
from raah.stats.timeline import Span
from raah.stats.values import percent
from raah.store.models import StoredDay

if TYPE_CHECKING:
    from dashboards.parts.part import Part

Order = Sequence[tuple[str, Literal["asc", "desc"]]]
Changes = Mapping[str, str | Sequence[str] | None]


class State:
    """`metric` is one of the page's own; filters that it cannot take are kept in the URL, but not applied."""

    def __init__(self, request: ProjectRequest, project: Project, metric: str) -> None:
        self.request = request
        self.project = project
        self.metric = metric
        self.now = datetime.now(UTC)
        self.parts: dict[str, Part] = {}
        self.problems: list[str] = []
        self.omitted_days: set[date] = set()
        self.dimensions_shown: set[str] = set()
        self._answers: dict[str, Result] = {}
        self.dates = self._read_dates()
        self.comparison = "off" if self.dates.preset == ALL_TIME else self.choice("compare", list(COMPARISONS))
        self.chosen_filters = self._read_filters()
        self.filters = [condition for condition in self.chosen_filters if applies(condition, metric)]

    @property
    def period(self) -> Period:
        return self.dates.period

    @property
    def earlier(self) -> Dates | None:
        """What totals are compared with."""
        return None if self.comparison == "off" else self.dates.earlier(self.comparison).as_far_as(self.dates, self.now)

    def first_day_with_data(self) -> date | None:
        return StoredDay.objects.filter(project=self.project.pk).order_by("day").values_list("day", flat=True).first()

    def choice(self, key: str, options: Sequence[str]) -> str:
        """The URL's value for `key` if it is one of `options`, else the first of them."""
        value = self.request.GET.get(key, "")
        return value if value in options else options[0]

    def narrowed(self, *filters: Filter) -> "State":
        """The same page with more filters, which its URL does not hold."""
        narrower = copy(self)
        narrower.filters = [*self.filters, *filters]
        return narrower

    def of_visits(self) -> "State":
        """For a page that picks actions itself: a filter for a page or an event selects the visits that had it."""
        widened = copy(self)
        widened.filters = [for_visits(condition) for condition in self.filters]
        return widened

    def for_metric(self, metric: str) -> "State":
        """With only the filters that a metric can take, as the base of a share needs."""
        wider = copy(self)
        wider.filters = [condition for condition in self.filters if applies(condition, metric)]
        return wider

    def pinned(self, dimension: str) -> str | None:
        """The one value to which the filters hold a dimension."""
        for one in self.filters:
            if isinstance(one, Match) and (one.dimension, one.operator, len(one.values)) == (dimension, "is", 1):
                return None if one.values[0] is None else str(one.values[0])
        return None

    def without(self, *dimensions: str) -> list[Filter]:
        """The URL's filters, but for those on some dimensions."""
        return [one for one in self.chosen_filters if not (isinstance(one, Match) and one.dimension in dimensions)]

    def answers(self, metric: str) -> bool:
        return all(applies(condition, metric) for condition in self.filters)

    def rows(
        self,
        metrics: Sequence[str],
        dimensions: Sequence[str] = (),
        *,
        order_by: Order = (),
        limit: int | None = None,
        offset: int = 0,
        dates: Dates | None = None,
    ) -> list[Row]:
        """Runs a query. A metric that cannot take the page's filters is unknown, rather than unfiltered."""
        asked = [metric for metric in dict.fromkeys(metrics) if self.answers(metric)]
        unknown = dict.fromkeys(metrics)
        if not asked:
            return [] if dimensions else [unknown]
        order = [(name, way) for name, way in order_by if name in asked or name in dimensions]
        period = (dates or self.dates).period
        query = Query(self.project, period, asked, dimensions, self.filters, order, limit, offset)
        self.dimensions_shown.update(dimensions)
        return [unknown | row for row in self._all_rows(query)]

    def run(self, query: Query) -> Result:
        """Parts that ask the same question share its answer, so its rows must not be changed."""
        if (key := repr(query)) not in self._answers:
            self._answers[key] = engine.run(query)
        return self._answers[key]

    def take(self, result: Result) -> list[Row]:
        """The rows of a result that the view got by itself. The page will name the days that it leaves out."""
        self.omitted_days.update(result.omitted_days)
        return result.rows

    def rate(self, part: float | None, whole: float | None, dates: Dates | None = None) -> float | None:
        """One query's count as a percentage of another's. Unknown if days were left out, maybe of only one of them."""
        span = Span.of((dates or self.dates).period, self.project.timezone)
        return (
            None if any(span.first_day <= day <= span.last_day for day in self.omitted_days) else percent(part, whole)
        )

    def parameters(self, changes: Changes) -> QueryDict:
        """The URL's parameters with some changed; None removes one. Tables go back to their first page."""
        query = self.request.GET.copy()
        for key in [key for key in query if key in ("csv", "part") or key.endswith(".page") or key.startswith("add.")]:
            del query[key]
        for key, value in changes.items():
            query.setlist(key, [value] if isinstance(value, str) else list(value or ()))
        return query

    def url(self, changes: Changes) -> str:
        return f"?{self.parameters(changes).urlencode(safe='/:,')}"

    def url_with_only(self, filters: Sequence[Filter]) -> str:
        return self.url({"filter": [encode_filter(condition) for condition in filters]})

    def filtered(self, *filters: Filter) -> str:
        """This page with more filters."""
        return self.url_with_only(with_filters(self.chosen_filters, *filters))

    def link(self, url_name: str, *filters: Filter, query: Changes | None = None, **arguments: Any) -> str | None:
        """Another page of the project with the same state, or None if this viewer cannot open it."""
        if not (path := page_url(url_name, self.project, self.request.access, **arguments)):
            return None
        chosen = [encode_filter(condition) for condition in with_filters(self.chosen_filters, *filters)]
        wanted = {**carried(self.request), "filter": chosen, **(query or {})}
        kept = urlencode({key: value for key, value in wanted.items() if value}, doseq=True)
        return f"{path}?{kept}" if kept else path

    def _all_rows(self, query: Query) -> list[Row]:
        """A download may want more rows than one query gives."""
        if not query.limit or query.limit <= MAX_ROWS:
            return self.take(self.run(query))
        rows = self.take(engine.run(replace(query, limit=MAX_ROWS)))
        if len(rows) < MAX_ROWS:
            return rows
        return rows + self._all_rows(replace(query, limit=query.limit - MAX_ROWS, offset=query.offset + MAX_ROWS))

    def _read_dates(self) -> Dates:
        query, zone = self.request.GET, self.project.timezone
        if query.get("from") or query.get("to"):
            try:
                return dates_between(query.get("from", ""), query.get("to", ""), zone)
            except RaahError as error:
                self.problems.append(f"The dates in the address were left out. {error}")
        preset = self.choice("period", [DEFAULT, *PRESETS])
        return preset_dates(preset, zone, self.now, self.first_day_with_data() if preset == ALL_TIME else None)

    def _read_filters(self) -> list[Filter]:
        filters = []
        texts = self.request.GET.getlist("filter")
        if len(texts) > MAX_FILTERS:
            self.problems.append(f"Only the first {MAX_FILTERS} filters are applied.")
        for text in texts[:MAX_FILTERS]:
            try:
                filters.append(decode_filter(text))
            except RaahError as error:
                self.problems.append(f"A filter in the address was left out. {error}")
        return list(dict.fromkeys(filters))
