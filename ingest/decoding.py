"""Bytes to a report. A sound one takes a single typed pass; any other is read again and repaired field by field."""

import json
import math
import re
from functools import cache
from typing import Any, Generic, TypeVar, get_args

import msgspec
from msgspec.structs import FieldInfo, fields

from ingest import wire
from ingest.refusals import InvalidBody, TooLarge

R = TypeVar("R", bound=wire.Report)
S = TypeVar("S", bound=msgspec.Struct)

_BACKSLASH = ord("\\")
_EVENT_TYPES = {event.__struct_config__.tag: event for event in get_args(wire.Event)}
# Escaped backslashes and whole surrogate pairs are matched only to be stepped over.
_BAD_ESCAPE = re.compile(
    r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][0-9a-f]{2})|(\\u0000)|(\\u)(?![0-9a-f]{4})", re.IGNORECASE
)
_MAX_ENTRIES = 100  # of a mapping that needs repair; above every limit on props and parts


class Decoder(Generic[R]):
    """Its reports hold no NUL and no lone surrogate."""

    def __init__(self, shape: type[R]) -> None:
        self._shape = shape
        self._decode = msgspec.json.Decoder(shape).decode

    def decode(self, data: bytes) -> R:
        if _BACKSLASH not in data or b"\\u0000" not in data:
            try:
                return self._decode(data)
            except (ValueError, RecursionError, msgspec.DecodeError):
                pass
        return self.repair(load_leniently(data))

    def repair(self, given: object) -> R:
        if not isinstance(given, dict):
            raise InvalidBody("The JSON must be an object.")
        events = given.get("events")
        if not isinstance(events, list):
            raise InvalidBody("The field events is missing or is not a list.")
        check_event_count(events)
        report = _build(self._shape, given | {"events": []})
        report.events = [_event(event) for event in events]
        return report


def check_event_count(events: list[Any]) -> None:
    if len(events) > wire.MAX_EVENTS:
        raise TooLarge(f"There are {len(events):,} events, and the limit is {wire.MAX_EVENTS}.")


def load_leniently(data: bytes) -> object:
    """JSON as browsers write it: text is repaired, a whole number is an int, and one with no finite value is None."""
    text = _BAD_ESCAPE.sub(_repair_escape, data.decode("utf-8-sig", "replace").replace("\0", ""))
    try:
        return json.loads(text, parse_float=_number, parse_int=_integer, parse_constant=_number, strict=False)
    except json.JSONDecodeError as error:
        raise InvalidBody(f"This is not JSON: {error.msg.removesuffix(' at')} at character {error.pos + 1}.") from None
    except RecursionError:
        raise InvalidBody("The JSON is nested too deeply.") from None


def _repair_escape(match: re.Match[str]) -> str:
    # Half an escape stays wrong: with a NUL after it removed, what follows could complete it.
    return "\ufffd" if match[1] else "" if match[2] else "\\?" if match[3] else match[0]


def _integer(text: str) -> float | None:
    return int(text) if len(text) < 100 else _number(text)


def _number(text: str) -> float | None:
    number = float(text)
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _event(given: object) -> wire.Event | None:
    if not isinstance(given, dict) or not isinstance(tag := given.get("type"), str) or tag not in _EVENT_TYPES:
        return None
    try:
        event: wire.Event = _build(_EVENT_TYPES[tag], given)
    except InvalidBody:
        return None
    return event


def _build(shape: type[S], given: dict[str, Any]) -> S:
    """Leaves out each optional field that is unusable, and raises InvalidBody for a required one."""
    try:
        return msgspec.convert(given, shape)
    except msgspec.ValidationError:
        pass
    usable = {}
    for field, alone in _fields_of(shape):
        value = given.get(field.name)
        if field.name in ("props", "parts") and isinstance(value, dict):
            entries = list(value.items())[:_MAX_ENTRIES]
            value = {key: entry for key, entry in entries if _convert({key: entry}, alone) is not None}
        if value is not None and (value := _convert(value, alone)) is not None:
            usable[field.name] = value
        elif field.required:
            raise InvalidBody(f"The field {field.name} is {'unusable' if field.name in given else 'missing'}.")
    return shape(**usable)


def _convert(value: object, alone: type[Any]) -> Any:
    try:
        return msgspec.convert({"value": value}, alone).value
    except msgspec.ValidationError:
        return None


@cache
def _fields_of(shape: type[msgspec.Struct]) -> list[tuple[FieldInfo, type[Any]]]:
    # Each field gets a struct of its own, because msgspec compiles a struct's checks once and a bare type's each time.
    return [(field, msgspec.defstruct(field.name, [("value", field.type)])) for field in fields(shape)]
