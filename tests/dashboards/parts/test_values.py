import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboards.parts import Column, Share, format_value, share_bar, sparkline
from dashboards.parts.spreadsheet import csv_response
from raah.stats.metrics import METRICS
from raah.stats.values import NUMERIC_UNITS, value_name, value_named
from tests.support.pages import words


@pytest.mark.parametrize(
    ("unit", "shown"),
    [
        ("count", {0: "0", 99_999: "99,999", 123_456: "123k", 999_999: "1M", 12_340_000: "12.3M"}),
        ("percent", {0: "0%", 0.01: "<0.1%", 38.24: "38.2%", 99.99: ">99.9%", 100: "100%"}),
        ("ms", {0: "0 ms", 999.4: "999 ms", 999.6: "1.00 s", 12_340: "12.3 s", 59_990: "1 min"}),
        ("seconds", {0.2: "0 s", 59.6: "1 min", 3725: "1 h 2 min", -90: "-1 min 30 s"}),
        ("bytes", {0: "0 B", 999: "999 B", 999_999: "1 MB", 1_530_000_000: "1.53 GB"}),
        ("score", {0: "0.000", 0.1234: "0.123"}),
    ],
)
def test_figures(unit, shown):
    assert {value: format_value(value, unit) for value in shown} == shown


def test_every_metric_has_a_format_in_which_unknown_is_not_zero():
    assert {metric.unit for metric in METRICS.values()} <= NUMERIC_UNITS
    assert {format_value(None, unit) for unit in NUMERIC_UNITS} == {"–"}


@pytest.mark.parametrize(
    ("dimension", "value", "name"),
    [
        ("country", "SE", "Sweden"),
        ("language", "de", "German"),
        ("city", None, "(unknown)"),
        ("utm_term", None, "(none)"),
        ("page", "/SE", "/SE"),
    ],
)
def test_names_lead_back_to_values(dimension, value, name):
    assert value_name(dimension, value) == name
    assert value_named(dimension, name) == value


@pytest.mark.parametrize(
    ("metric", "now", "before", "text", "tone"),
    [
        ("visitors", 150, 100, "↑ 50%", "good"),
        ("lcp_p75", 1050, 1000, "↑ 5%", "bad"),
        ("bounce_rate", 30, 42.5, "↓ 12 pt", "good"),
        ("error_rate", 1.5, 0, "↑ 1.5 pt", "bad"),
        ("requests", 5, 10, "↓ 50%", ""),
        ("visitors", 5, 0, "", ""),
        ("lcp_p75", None, 1000, "", ""),
    ],
)
def test_changes(metric, now, before, text, tone):
    change = Column.of(metric).change({metric: now}, {metric: before})
    assert words(change) == text
    assert [name for name in ("good", "bad") if name in change] == [tone] * bool(tone)


def test_a_figure_from_few_samples_is_marked_and_its_change_is_not_judged():
    column, few, many = Column.of("lcp_p75"), {"lcp_p75": 4001, "lcp_samples": 3}, {"lcp_p75": 2500, "lcp_samples": 20}
    assert 'class="few rated rated-bad"' in column.html(few)
    assert 'class="rated rated-good"' in column.html(many)
    assert "bad" not in column.change(few, many)


def test_a_column_s_own_rendering_is_escaped():
    assert "<b>" not in Column("key", "Label", render=lambda row: "<b>").cell({})


def test_bars_stack_and_lines_break_at_unknowns():
    bar = share_bar([Share("a", 1), Share("b", None), Share("c", 2)], "count", total=4)
    assert 'x="25.00%" width="50.00%"' in bar
    assert "a 1, b –, c 2" in bar
    assert 'd="M0.0 10.0h0L33.3 0.0M100.0 20.0h0"' in sparkline([1, 2, None, 0])


@given(st.lists(st.text("=+-@\t\r\n ,;\"'a＝é"), min_size=1, max_size=4))
def test_no_text_in_a_download_can_run_or_leave_its_cell(texts):
    content = csv_response("a", [[*texts, -1.5, None]]).content
    assert content.startswith(b"\xef\xbb\xbf")
    ((*cells, number, unknown),) = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert (number, unknown) == ("-1.5", "")
    for text, cell in zip(texts, cells, strict=True):
        assert cell in (text, f"'{text}")
        assert not cell.startswith(("\t", "\r"))
        assert not cell.lstrip().startswith(tuple("=+-@＝"))
