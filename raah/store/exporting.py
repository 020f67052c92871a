"""A project's rows in open formats."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO

from raah.store.groupings import HOLDS, TRAILING, TURNED, grouping_name, groupings_in
from raah.store.measures import MEASURES, SKETCH
from raah.store.slices import Slice, slices
from raah.store.table import Table

# By the name that users give it, which is also the files' ending
FORMATS = {"csv": "CSV", "jsonl": "JSONEachRow", "parquet": "Parquet"}

_INTERNAL = {"project", "build", "version", *TRAILING}
_FORMULA_STARTS = tuple(b"=+-@\t\r")
_PERCENTILES = (50, 75, 90, 95, 99)


def raw_slices(table: Table, project: int, hidden: Sequence[int]) -> list[Slice]:
    condition = "project = {project:UInt32} AND origin NOT IN {hidden:Array(UInt32)}"
    return list(slices(table, condition, {"project": project, "hidden": list(hidden)}))


def summary_slices(summary: Table, project: int, builds: Sequence[int]) -> list[Slice]:
    condition = f"project = {{project:UInt32}} AND build IN {list(map(int, builds))}"
    condition += f" AND grouped_by NOT IN {list(map(grouping_name, TURNED.values()))}"  # They repeat other rows.
    return list(slices(summary, condition, {"project": project})) if builds else []


def header(table: Table) -> bytes:
    return ",".join(name for name, _ in _columns(table, "csv")).encode() + b"\n"


def unknown_measures(table: Table, layouts: Iterable[tuple[int, str]]) -> dict[str, str]:
    """From builds and their layouts: for each measure, the condition for imported totals that do not know it."""
    builds = defaultdict(list)
    for build, layout in layouts:
        builds[layout].append(build)
    conditions = defaultdict(list)
    for layout, listed in builds.items():
        for name, measure in MEASURES[table].items() if HOLDS in layout else ():
            lacking = [grouping_name(one) for one, held in groupings_in(layout).items() if name not in held]
            overlapping = f" OR {name} = 0" * measure.distinct
            conditions[name].append(f"(build IN {listed} AND (has({lacking}, grouped_by){overlapping}))")
    return {name: " OR ".join(listed) for name, listed in conditions.items()}


def write(table: Table, part: Slice, fmt: str, out: IO[bytes], unknown: Mapping[str, str]) -> None:
    values = {
        name: f"if({unknown[name]}, NULL, {sql})" if name in unknown else sql for name, sql in _columns(table, fmt)
    }
    part.copy(", ".join(f"{sql} AS `{name}`" for name, sql in values.items()), FORMATS[fmt], out)


def _columns(table: Table, fmt: str) -> Iterator[tuple[str, str]]:
    for name, kind in table.columns.items():
        if kind == SKETCH:
            for rank in _PERCENTILES:
                state = f"CAST({name}, 'AggregateFunction(quantileBFloat16({rank / 100}), Float32)')"
                value = f"finalizeAggregation({state})"
                yield f"{name.removesuffix('_sketch')}_p{rank}", f"if(isNaN({value}), NULL, {value})"
        elif name not in _INTERNAL:
            yield name, _value(name, kind, fmt)


def _value(name: str, kind: str, fmt: str) -> str:
    if name == "time":
        instant = "fromUnixTimestamp64Milli(time, 'UTC')"
        return instant if fmt == "parquet" else f"concat(replaceOne(toString({instant}), ' ', 'T'), 'Z')"
    if name in ("visit", "view"):
        # As text: spreadsheets and JavaScript would round the numbers.
        return f"if({name} = 0, '', concat('v', lower(hex({name}))))" if name == "visit" else "toString(view)"
    if fmt == "csv" and kind.startswith("Map"):
        return f"toJSONString(`{name}`)"
    if fmt == "csv" and "String" in kind:
        # A spreadsheet would run what starts like a formula.
        return f"concat(if(ascii(`{name}`) IN {_FORMULA_STARTS}, '''', ''), `{name}`)"
    return f"`{name}`"
