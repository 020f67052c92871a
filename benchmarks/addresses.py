"""Every address that answers a GET, from the list that the tests keep whole. Other benchmarks add the hard cases."""

from functools import partial
from urllib.parse import unquote

from benchmarks.support.bench import Bench


def run(bench: Bench) -> None:
    raah = bench.large
    for address in raah.addresses:
        name = unquote(address).replace(raah.site.id, "ID")[:60]
        if address.startswith("/api/v1/"):
            bench.request(name, partial(raah.get, address.removeprefix("/api/v1/")))
        else:
            bench.page(name, address)
