from collections.abc import Iterator

from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from raah.operations import readings
from raah.operations.readings import Reading

CONTENT_TYPE = CONTENT_TYPE_LATEST


def exposition() -> bytes:
    return generate_latest(_Readings())


class _Readings(Collector):
    def collect(self) -> Iterator[Metric]:
        groups = readings.take()
        working = {group.title.lower().replace(" ", "_"): float(not group.fault) for group in groups}
        yield _family(Reading("up", "Whether a group of these metrics could be read", working, "group"))
        yield from (_family(reading) for group in groups for reading in group.readings)


def _family(reading: Reading) -> Metric:
    name = f"raah_{reading.name}"
    if reading.kind == "histogram":
        buckets = [(bound, count) for bound, count in reading.values.items() if bound != "sum"]
        return HistogramMetricFamily(name, reading.title, buckets, reading.values["sum"])
    kind = CounterMetricFamily if reading.kind == "counter" else GaugeMetricFamily
    family = kind(name, reading.title, labels=[reading.label] if reading.label else [])
    for label, value in reading.values.items():
        family.add_metric([label], value)
    return family
