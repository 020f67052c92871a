import json
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from raah.faults import mappings
from raah.faults.mapfile import MapFile
from raah.faults.mappings import BadSourceMap

SPECIFICATION = Path(__file__).resolve().parents[4] / "shared/data/source-maps"
LISTED = SPECIFICATION / "source-map-spec-tests.json"
CASES = json.loads(LISTED.read_text())["tests"] if LISTED.exists() else []
BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def checked(content):
    parsed = MapFile(content)
    parsed.check()
    return parsed


def plain(mappings, **fields):
    return json.dumps({"version": 3, "sources": ["a.js"], "names": ["f"], "mappings": mappings} | fields).encode()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_specification(case):
    def read(name):
        return checked((SPECIFICATION / "resources" / name).read_bytes())

    if not case["sourceMapIsValid"]:
        with pytest.raises(BadSourceMap):
            read(case["sourceMapFile"])
        return
    parsed = read(case["sourceMapFile"])
    for action in case.get("testActions", []):
        if action["actionType"] == "checkIgnoreList":
            continue  # its map has no segment to look up; see test_the_ignore_list
        position = action["generatedLine"], action["generatedColumn"]
        for one in [parsed, *map(read, action.get("intermediateMaps", []))]:
            found = one.originals([position]).get(position)
            position = found and (found.line, found.column)
        expected = action["originalSource"], action["originalLine"], action["originalColumn"]
        assert (found[:3] if found else (None, None, None)) == expected
        if action["actionType"] == "checkMapping":
            assert (found and found.name) == action["mappedName"]


def vlq(number):
    rest, text = abs(number) << 1 | (number < 0), ""
    while rest >= 32:
        rest, text = rest >> 5, text + BASE64[32 | rest & 31]
    return text + BASE64[rest]


def encode(lines):
    totals, encoded = [0] * 5, []
    for segments in lines:
        totals[0], texts = 0, []
        for column, rest in segments.items():
            fields = (column, *rest)
            texts.append("".join(vlq(value - total) for value, total in zip(fields, totals, strict=False)))
            totals[: len(fields)] = fields
        encoded.append(",".join(texts))
    return ";".join(encoded)


numbers, indexes = st.integers(0, 2**31 - 1), st.integers(0, 2)
segment = st.just(()) | st.tuples(indexes, numbers, numbers) | st.tuples(indexes, numbers, numbers, indexes)


@given(st.lists(st.dictionaries(st.integers(0, 40), segment, max_size=6), max_size=6), st.sampled_from([40, 1000]))
def test_any_position_finds_the_nearest_segment_before_it(lines, piece):
    names = ["a", "b", "c"]
    positions = [(line, column) for line in range(len(lines) + 1) for column in range(0, 44, 3)]
    with patch.object(mappings, "PIECE", piece):
        found = checked(plain(encode(lines), sources=names, names=names)).originals(positions)
    expected = {}
    for line, column in positions:
        segments = lines[line] if line < len(lines) else {}
        if rest := segments.get(max((start for start in segments if start <= column), default=None)):
            expected[line, column] = (names[rest[0]], rest[1], rest[2], names[rest[3]] if rest[3:] else None)
    assert {position: original[:4] for position, original in found.items()} == expected


@given(st.text("AACDgg/,;", max_size=20))
def test_any_mappings_are_read_or_refused(text):
    try:
        found = checked(plain(text)).originals([(0, 9), (1, 9)])
    except BadSourceMap:
        return
    assert all(one.source == "a.js" and one.line >= 0 and one.column >= 0 for one in found.values())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is JSON"),
        (b"<!doctype html>", "is JSON"),
        (b"(()=>{})()", "is JSON"),
        (plain("AAAA")[:-5], "truncated"),
        (plain("AAAA").replace(b"a.js", b"\xff"), "UTF-8"),
        (b'{"x":' + b"[" * 100_000, "is JSON"),
        (b"[]", "got `array`"),
        (plain("AAAA", version=2), r"\$.version"),
        (b'{"version": 3, "sources": []}', "`mappings`"),
        (plain("AAAA;é"), "at offset 5"),
        (plain("AAAA;ACAA"), "source index 1 on line 2"),
        (plain("AAAg"), "cut short"),
        (plain("AA"), "1, 4 or 5"),
        (plain("g" * 600_000 + "A"), "far too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_map_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadSourceMap, match=cause):
        checked(content)


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b")]}'\n", b")]}' anything\r\n", b"\r\n"])
def test_what_tools_put_before_the_json_is_passed_over(start):
    assert checked(start + plain("AAAA")).originals([(0, 0)])[0, 0].source == "a.js"


def test_the_ignore_list():
    found = checked(plain("AAAA,CCAA", sources=["a.js", "b.js"], ignoreList=[1])).originals([(0, 0), (0, 1)])
    assert [one.ignored for one in found.values()] == [False, True]


def test_a_section_shifts_only_its_first_line():
    sections = [{"offset": {"line": 2, "column": 10}, "map": json.loads(plain("AAAA;EACA"))}]
    found = checked(json.dumps({"version": 3, "sections": sections}).encode()).originals([(2, 9), (2, 10), (3, 2)])
    assert {position: one.line for position, one in found.items()} == {(2, 10): 0, (3, 2): 1}
