"""What an operator watches. /metrics and the system page show the same readings.

An app adds its own in a module `readings.py`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from django.db import Error as DatabaseError
from django.utils.module_loading import autodiscover_modules

from raah.errors import RaahError


@dataclass(frozen=True)
class Reading:
    name: str  # in Prometheus, without raah_ and _total
    title: str
    # By the value of `label`, or under "" if there is none. A histogram's are counts up to each bound, and its sum.
    values: dict[str, float]
    label: str = ""
    kind: Literal["gauge", "counter", "histogram"] = "gauge"


@dataclass
class Group:
    title: str
    readings: list[Reading] = field(default_factory=list)
    fault: str = ""  # why there are none


Source = Callable[[], Iterable[Reading]]
_sources: dict[str, Source] = {}


def reads(title: str) -> Callable[[Source], Source]:
    return lambda source: _sources.setdefault(title, source)


def take() -> list[Group]:
    """A part that is away costs only its own readings."""
    autodiscover_modules("readings")
    return [_group(title, source) for title, source in _sources.items()]


def _group(title: str, source: Source) -> Group:
    try:
        return Group(title, list(source()))
    except RaahError as error:
        return Group(title, fault=str(error))
    except DatabaseError:
        return Group(title, fault="The database cannot be reached.")
