"""Where the time goes: a request's phases, or a vital's parts, as one stacked bar."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.safestring import SafeString

from dashboards.parts import Column, Part, Share, State, share_bar
from dashboards.parts.cells import NOTHING, drawn
from raah.stats.query import Row

# The metric of each part's mean → its label. Unlike percentiles, means add up.
Parts = Mapping[str, str]

PHASES: Parts = {
    "phase_dns_avg": "DNS",
    "phase_tcp_avg": "TCP",
    "phase_tls_avg": "TLS",
    "phase_ttfb_avg": "Waiting",
    "phase_download_avg": "Download",
}
VITAL_PARTS: dict[str, Parts] = {
    "lcp": {
        "lcp_ttfb_avg": "First byte",
        "lcp_load_delay_avg": "Load delay",
        "lcp_load_duration_avg": "Load time",
        "lcp_render_delay_avg": "Render delay",
    },
    "inp": {
        "inp_input_delay_avg": "Input delay",
        "inp_processing_avg": "Processing",
        "inp_presentation_delay_avg": "Presentation delay",
    },
}
ADVICE = {
    "lcp_ttfb_avg": "the page’s own first byte: the server, its cache, or redirects on the way.",
    "lcp_load_delay_avg": "the wait until the browser asks for the image. Name it in the HTML, or preload it.",
    "lcp_load_duration_avg": "the download of the image. Make it smaller, or serve it from nearer.",
    "lcp_render_delay_avg": "the wait until the element is drawn: styles, fonts or scripts hold it back.",
    "inp_input_delay_avg": "the wait for other work on the main thread, often a third party’s script.",
    "inp_processing_avg": "the element’s own event handlers.",
    "inp_presentation_delay_avg": "layout and painting after the handlers have run.",
    "phase_dns_avg": "the look-up of the host’s name.",
    "phase_tcp_avg": "the opening of connections.",
    "phase_tls_avg": "the securing of connections.",
    "phase_ttfb_avg": "the wait for the server’s first byte.",
    "phase_download_avg": "the download of the answer.",
}
# Below this share of requests without phases, browsers' own gaps explain them.
HIDDEN_PERCENT = 5


def parts_bar(parts: Parts, row: Row, legend: bool = False) -> SafeString:
    if all(row.get(metric) is None for metric in parts):
        return NOTHING
    return share_bar([Share(label, row.get(metric)) for metric, label in parts.items()], "ms", legend=legend)


def parts_column(parts: Parts) -> Column:
    description = f"Mean times: {', '.join(parts.values())}. A dash where the browser does not tell."
    return drawn("parts", "Where the time goes", lambda row: parts_bar(parts, row), description)


class TimeSplit(Part):
    template = "experience/time_split.html"

    def __init__(self, state: State, id: str, parts: Parts, samples: str) -> None:
        super().__init__(state, id)
        self.split = parts
        self.samples = samples

    def row(self) -> Row:
        return self.state.rows([*self.split, self.samples])[0]

    def context(self) -> dict[str, Any]:
        return self._context(self.row())

    def csv_rows(self) -> Iterator[list[Any]]:
        row = self.row()
        yield ["Part", "Mean (ms)"]
        yield from ([label, row[metric]] for metric, label in self.split.items())

    def _context(self, row: Row) -> dict[str, Any]:
        known = [metric for metric in self.split if row[metric] is not None]
        if not known:
            return {}
        largest = max(known, key=lambda metric: row[metric])
        return {
            "bar": parts_bar(self.split, row, legend=True),
            "advice": ADVICE[largest] if row[largest] else "",
            "samples": row[self.samples],
            "few": Column.of(largest, samples=self.samples).has_few(row),
        }


class Phases(TimeSplit):
    """Also says how many requests hide their phases."""

    def __init__(self, state: State, id: str) -> None:
        super().__init__(state, id, PHASES, "phase_ttfb_samples")

    def row(self) -> Row:
        return self.state.rows([*PHASES, self.samples, "requests", "error_rate", "requests_with_status"])[0]

    def context(self) -> dict[str, Any]:
        row = self.row()
        if not row["requests"]:
            return {}
        missing = row["requests"] - row[self.samples]
        # A request that failed has no phases to show either.
        failed = (row["error_rate"] or 0) * row["requests_with_status"] / 100
        is_hidden = 100 * (missing - failed) / row["requests"] >= HIDDEN_PERCENT
        return self._context(row) | {"hidden": 100 * missing / row["requests"] if is_hidden else None}
