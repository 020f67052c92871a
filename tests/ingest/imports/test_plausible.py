from datetime import UTC, date, datetime

import pytest
import time_machine

from raah.errors import RaahError
from raah.stats import engine
from raah.stats.parse import parse_filters
from raah.stats.query import Period, Query
from raah.store import summaries
from tests.support.exports import PLAUSIBLE, plausible_files, run_import, write_zip
from tests.support.traffic import ALL_TIME, DAY, PAGEVIEW, by, custom, line, load, rows, total

pytestmark = pytest.mark.usefixtures("store")

LATER = date(2026, 3, 13)
FIRST, SECOND = Period(DAY, DAY), Period(LATER, LATER)


@pytest.fixture
def imported(project, plausible_zip):
    run_import(project, plausible_zip)
    return project


@pytest.fixture
def import_changed(project, tmp_path):
    return lambda **changed: run_import(project, write_zip(tmp_path / "changed.zip", plausible_files(**changed)))


def omitted(project, metrics, dimensions="", filters=(), period=ALL_TIME):
    return engine.run(Query(project, period, metrics.split(), dimensions.split(), parse_filters(filters))).omitted_days


def test_totals_and_the_report(project, plausible_zip):
    assert run_import(project, plausible_zip).splitlines() == [
        "Rows read: 35",
        "Rows imported: 34 (2026-03-10, 2026-03-13)",
        "Skipped, with nothing to count: 1",
    ]
    asked = "visitors visits pageviews events bounce_rate visit_duration views_per_visit"
    assert total(project, asked, period=FIRST) == pytest.approx((10, 11, 30, 9, 400 / 11, 100, 30 / 11))
    assert total(project, "visitors events lcp_p75") == (1210, 9, None)
    assert omitted(project, asked) == []


def test_each_dimension_has_raahs_names(imported):
    def first_day(dimensions, metrics="visitors"):
        return by(imported, dimensions, metrics, period=FIRST)

    assert first_day("device") == {"Desktop": 6, "Mobile": 4}
    assert first_day("browser") == {"Edge": 10}
    assert first_day("browser browser_version") == {("Edge", "111"): 4, ("Edge", "112"): 6}
    assert first_day("os") == {"macOS": 10}
    assert first_day("country", "visitors pageviews") == {"DE": (5, 20), "NA": (3, 6), None: (2, 4)}
    assert first_day("region") == {"Bavaria": 5, None: 5}
    assert first_day("exit_page", "visits") == {"/": 11}
    assert first_day("page", "pageviews bounce_rate") == {"/": (20, pytest.approx(100 / 3)), "/café": (10, 50)}
    assert by(imported, "source", "visits") == {"Google": 1006, "indiehackers.com": 200, "Direct": 3, "X": 2}
    assert by(imported, "channel", "visitors", period=SECOND) == {"Organic Search": 700, "Paid Search": 300, "Referral": 200}  # fmt: skip
    assert by(imported, "utm_campaign", "visits", filters=[["source", "is", ["Google"]]]) == {"spring": 300, None: 706}


def test_visitors_of_rows_that_may_overlap_are_unknown_and_still_rank(imported):
    assert list(by(imported, "source", "visitors visits", period=FIRST).items()) == [
        ("Google", (None, 6)),
        ("Direct", (3, 3)),
        ("X", (2, 2)),
    ]
    assert by(imported, "source", "visitors", period=SECOND)["Google"] == 1000
    assert by(imported, "page", "visitors visits", period=FIRST) == {"/": (8, 9), "/café": (None, None)}


def test_what_the_export_lacks_is_never_a_zero(imported):
    assert by(imported, "event", "events visitors visits conversion_rate") == {
        "Outbound Link: Click": (6, None, None, None),
        "Signup": (3, 2, None, None),
    }
    assert by(imported, "os", "visitors events") == {"iOS": (1200, None), "macOS": (10, None)}
    assert (rows(imported, "events", "os"), omitted(imported, "events", "os")) == ([], [DAY, LATER])


@pytest.mark.parametrize("dimensions", ["city", "hostname", "language", "page country", "prop:url"])
def test_questions_that_totals_cannot_answer_name_the_days(imported, dimensions):
    assert (rows(imported, "visitors", dimensions), omitted(imported, "visitors", dimensions)) == ([], [DAY, LATER])


def test_a_filter_that_leaves_imported_days_out_says_so(imported):
    load(imported, [line("2026-03-20T10:00:00Z", "/", PAGEVIEW, custom("Signup"))])
    desktop, page = ["device", "is", ["Desktop"]], ["page", "is", ["/"]]
    assert (total(imported, "visitors", filters=[desktop]), omitted(imported, "visitors", filters=[desktop])) == (7, [])
    assert total(imported, "visitors", filters=[desktop, page]) == 1
    assert omitted(imported, "visitors", filters=[desktop, page]) == [DAY, LATER]
    # The imported visits are not among the chances either.
    assert total(imported, "conversion_rate", filters=[desktop, ["event", "is", ["Signup"]]]) == 100


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles"])
def test_dates_are_not_shifted_and_no_hours_are_invented(make_project, plausible_zip, zone):
    project = make_project(timezone=zone)
    run_import(project, plausible_zip)
    days = by(project, "time:day", period=Period(date(2026, 3, 9), date(2026, 3, 14)))
    assert {day: views for day, views in days.items() if views} == {"2026-03-10": 30, "2026-03-13": 2000}
    assert set(by(project, "time:hour", period=FIRST).values()) == {0}
    assert omitted(project, "pageviews", "time:hour", period=FIRST) == [DAY]


def test_days_with_data_are_skipped_and_named(project, plausible_zip):
    load(project, [line("10:00")])
    assert "Skipped, on days that already have data: 23 (2026-03-10)" in run_import(project, plausible_zip)
    assert total(project, "pageviews") == 2001


def test_today_is_left_open_for_live_traffic(project, plausible_zip):
    with time_machine.travel(datetime(2026, 3, 13, 12, tzinfo=UTC)):
        assert "Skipped, on days that are not over: 11 (2026-03-13)" in run_import(project, plausible_zip)
    load(project, [line("2026-03-13T13:00:00Z")])
    assert total(project, "pageviews") == 31


def test_the_same_export_again_adds_nothing_however_it_is_packed(imported, tmp_path, import_changed):
    (tmp_path / "unpacked").mkdir()
    for name, text in plausible_files().items():
        (tmp_path / "unpacked" / name).write_text(text)
    assert "Nothing was added" in run_import(imported, tmp_path / "unpacked")
    assert "Rows imported: 0\n" in import_changed(devices=None)
    assert total(imported, "pageviews") == 2030


def test_summaries_and_sweeps_leave_totals_alone(imported):
    with time_machine.travel(datetime(2099, 1, 1, tzinfo=UTC)):
        summaries.summarise(imported)
        summaries.sweep()
    assert total(imported, "pageviews") == 2030


def test_a_missing_file_leaves_its_questions_unanswered(project, import_changed):
    printed = import_changed(custom_events=None, devices=None, custom_props="date,property,value,visitors,events\n")
    assert "Files not used: imported_custom_props_" in printed
    assert total(project, "visitors events") == (1210, None)
    assert omitted(project, "visitors", "device") == [DAY, LATER]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffPlausible export\r\n\r\nDate;Visitors;Pageviews;Bounces;Visits;Visit Duration\r\n10.03.2026;10;30;4;11;1.100\r\n;;;;;\r\n13.03.2026;1.200;2.000;600;1.200;24.000\r\n",
        'date,visitors,pageviews,bounces,visits,visit_duration\n3/10/26,10.0,30,4,11,"1,100"\n3/13/26,"1,200",2000,600,1200,24000\n',
        "visits\tdate\tvisitors\tpageviews\tbounces\tvisit_duration\r11\t46091\t10\t30\t4\t1\u00a0100\r1200\t13-Mar-26\t1200\t2000\t600\t24000",
    ],
)
def test_a_spreadsheets_spellings_give_the_same_figures(project, import_changed, saved):
    import_changed(visitors=saved)
    assert total(project, "visitors visit_duration", period=FIRST) == (10, 100)
    assert total(project, "visitors pageviews", period=SECOND) == (1200, 2000)


def test_the_range_in_a_files_name_settles_its_dates(project, import_changed):
    only_first = "date,visitors,pageviews,bounces,visits,visit_duration\n10/03/2026,10,30,4,11,1100\n"
    with pytest.raises(RaahError, match="line 2: “10/03/2026” may be 10 March 2026 or 3 October 2026"):
        import_changed(span="20260101_20261231", visitors=only_first)
    assert "Skipped, on days that imported_visitors lacks: 10 (2026-03-13)" in import_changed(visitors=only_first)
    assert total(project, "pageviews", period=FIRST) == 30


def test_a_bad_row_is_named_and_costs_nothing_else(project, import_changed):
    printed = import_changed(pages=PLAUSIBLE["pages"].replace(",3,3,6", ",3,many,6"))
    assert "imported_pages_20260310_20260313.csv, line 3: visitors is “many”, which is not a whole number." in printed
    assert by(project, "page") == {"/": 2020, "/café": 4}


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"pages": "date,url,visits,visitors,pageviews\n"}, r"imported_pages_\w+.csv, line 1: The header lacks page\."),
        ({"devices": PLAUSIBLE["devices"].replace(",", ":")}, "line 1: No header names the columns date, device"),
        ({"visitors": None}, "lacks Plausible's imported_visitors file"),
        ({"visitors": PLAUSIBLE["visitors"].replace("-13", "-10")}, "line 3: This is the second row for 2026-03-10"),
    ],
)
def test_a_wrong_file_fails_the_whole_import(project, import_changed, changed, message):
    with pytest.raises(RaahError, match=message):
        import_changed(**changed)
    assert total(project, "pageviews") == 0


def test_the_dashboards_quick_export_is_told_from_the_full_one(project, tmp_path):
    files = {"visitors.csv": "date,visitors\n", "sources.csv": "name,visitors\n"}
    with pytest.raises(RaahError, match=r"quick export .* Imports & exports"):
        run_import(project, write_zip(tmp_path / "Plausible export.zip", files))
