"""The hard cases of the pages on experience and errors, whole, against the flat table's overview."""

import json
import re
from urllib.parse import urlencode

from benchmarks.support.bench import Bench


def only(**values: object) -> str:
    return urlencode([("filter", json.dumps([name, "is", [value]])) for name, value in values.items()])


def run(bench: Bench) -> None:
    raah = bench.large

    def top(metric: str, dimension: str, *filters: list) -> str:
        """The value with the most rows, which is the slowest to open."""
        return raah.ask("query", metrics=[metric], dimensions=[dimension], filters=filters, limit=1)["rows"][0][
            dimension
        ]

    page, country = only(page=top("pageviews", "page")), only(country=top("pageviews", "country"))
    endpoint = only(endpoint=top("requests", "endpoint", ["kind", "is", ["api"]]), method="GET")
    vendor = only(vendor=top("blocking_time", "vendor"))
    visit = re.findall(r"/visits/([0-9a-f]{16})/", raah.load_page("visits/"))[0]
    pages = {
        "vitals, of the top page": f"vitals/?{page}",
        "vitals, in the top country": f"vitals/?{country}",
        "network, of documents": "network/?kind=document",
        "network, sorted by p99": "network/?endpoint.sort=-duration_p99",
        "network, of the top endpoint": f"network/?{endpoint}",
        "network, in the top country": f"network/?{country}",
        "third parties, the top vendor": f"third-parties/?{vendor}",
        "third parties, in the top country": f"third-parties/?{country}",
        "errors, the top group": f"errors/{top('errors', 'error_group')}/",
        "errors, in the top country": f"errors/?{country}",
        "releases, in the top country": f"releases/?{country}",
        "visits with a slow call to the top endpoint": f"visits/?{endpoint}&having=duration_p95&over=500",
        "visits, where none matches": "visits/?having=lcp_p75&over=590000",
        "one visit": f"visits/{visit}/",
    }
    for name, path in pages.items():
        bench.page(name, path)
