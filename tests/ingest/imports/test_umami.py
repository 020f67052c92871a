import csv
import gzip
from datetime import datetime

import pytest

from ingest.imports.files import sheets
from ingest.imports.formats import names
from ingest.steps.agents import agents
from raah.errors import RaahError
from raah.store.connection import select
from tests.support.exports import UMAMI_COLUMNS, UMAMI_DATA, UMAMI_ROWS, run_import, umami_csv, umami_row
from tests.support.traffic import CHROME, FIREFOX, IPHONE, by, line, load, total

pytestmark = pytest.mark.usefixtures("store")

FIGURES = "visitors visits pageviews events bounce_rate visit_duration"
RIGHT = (3, 4, 5, 1, 75, 23 / 4)
CLEAN = umami_csv(UMAMI_ROWS)


def test_rows_become_visits_with_raahs_names(project, umami_zip):
    assert run_import(project, umami_zip).splitlines() == [
        "Rows read: 7",
        "Rows imported: 7 (2026-03-10 to 2026-03-11, 2026-03-13)",
        "Files not used: session_data.csv",
    ]
    assert total(project, FIGURES) == RIGHT
    assert by(project, "page") == {"/": 2, "/pricing": 1, "/blog": 1, "/café": 1}
    assert by(project, "source channel utm_campaign", "visits") == {
        ("Google", "Organic Search", None): 1,
        ("news", "Email", "spring"): 1,
        ("Direct", "Direct", None): 2,
    }
    assert by(project, "device browser os language") == {("Desktop", "Chrome", "Windows", "en"): 4, ("Mobile", "Safari", "iOS", "en"): 1}  # fmt: skip
    assert by(project, "country region city") == {("US", "California", "San Jose"): 4, ("DE", "Bavaria", "München"): 1}
    assert by(project, "event prop:plan prop:seats currency", "revenue") == {("Buy", "Pro", "3", "EUR"): 19.9}
    assert by(project, "entry_page", "lcp_p75 cls_p75") == {"/café": pytest.approx((1234.5, 0.05), rel=0.01)}


@pytest.mark.parametrize(
    ("agent", "browser", "system"),
    [
        (IPHONE, "ios", "iOS"),
        (IPHONE.replace("Version/18.6", "CriOS/140.0.0.0"), "crios", "iPadOS"),
        (FIREFOX, "firefox", "GNU/Linux"),
        (f"{CHROME} Edg/141.0.0.0", "edge-chromium", "Windows 11"),
        (CHROME.replace("Safari", "YaBrowser/25.2.0.0 Safari"), "yandexbrowser", "Windows Server 2003"),
        (CHROME.replace("Windows NT 10.0; Win64; x64", "X11; CrOS x86_64 14541.0.0"), "chrome", "Chrome OS"),
        ("Mozilla/5.0 (Linux; Android 14; K) AppleWebKit/537.36 (KHTML, like Gecko) SamsungBrowser/27.0 Chrome/125.0.0.0 Mobile Safari/537.36", "samsung", "Android OS"),
    ],
)  # fmt: skip
def test_names_are_those_of_live_traffic(agent, browser, system):
    live = agents[agent].device
    assert (names.browser_named(browser), names.system_named(system)) == (live.browser, live.os)


def test_nothing_links_a_visitors_days_or_imports(make_project, write):
    """The two rows are a minute apart, around midnight in Kolkata."""
    path = write(umami_csv([umami_row("18:29:30"), umami_row("18:30:30")]))
    projects = [make_project(timezone="Asia/Kolkata") for _ in range(2)]
    for project in projects:
        run_import(project, path)
    assert by(projects[0], "time:day page", "visitors") == {("2026-03-10", "/"): 1, ("2026-03-11", "/"): 1}
    assert select(f"SELECT uniqExact(visit) FROM actions WHERE project IN {[one.pk for one in projects]}") == [(4,)]


def test_gzip_with_the_properties_beside_it(project, write):
    write(UMAMI_DATA.replace("data_key", "event_key").replace("Pro", "ann@example.org"), "event_data.csv")
    run_import(project, write(gzip.compress(CLEAN.encode()), "website_event.csv.gz"))
    assert by(project, "prop:plan", "events") == {"[email]": 1}


def test_privacy_choices_apply(make_project, umami_zip):
    project = make_project(privacy_choices={"city": False, "campaign_tags": False})
    run_import(project, umami_zip)
    assert by(project, "city utm_campaign") == {(None, None): 5}


def test_skipped_rows_are_counted_by_reason(make_project, write):
    project = make_project(excluded_paths=["/admin/*"])
    rows = [
        umami_row("10:00:00", page_title="Two\nlines"),
        umami_row("10:61:00"),
        umami_row("10:00:00", session_id=""),
        umami_row("10:00:00", hostname="other.example"),
        umami_row("10:00:00", "/admin/users"),
        umami_row("10:00:00", browser="searchbot"),
        umami_row("10:00:00", event_type=4),
        umami_row("2098-01-01 10:00:00"),
    ]
    assert run_import(project, write(umami_csv(rows) + "cut,short")).splitlines() == [
        "website_event.csv, line 4: “2026-03-10 10:61:00” has no such time of day.",
        "website_event.csv, line 5: session_id is empty.",
        "website_event.csv, line 10: created_at is in the future.",
        "website_event.csv, line 11: The header has 41 cells, but this row has 2.",
        "Rows read: 9",
        "Rows imported: 1 (2026-03-10)",
        "Skipped, unreadable: 4",
        "Skipped, on hosts outside the project's domains: 1",
        "Skipped, on excluded pages: 1",
        "Skipped, from bots: 1",
        "Skipped, of Umami's links and pixels: 1",
    ]


def test_days_with_data_are_skipped_and_named(project, umami_zip):
    load(project, [line("23:00")])
    assert "Skipped, on days that already have data: 4 (2026-03-10)" in run_import(project, umami_zip)
    assert total(project, "pageviews") == 3


def test_days_of_imported_totals_are_skipped(project, umami_zip, plausible_zip):
    run_import(project, plausible_zip)
    assert "Rows imported: 2 (2026-03-11)" in run_import(project, umami_zip)
    assert total(project, "pageviews") == 2031


def respelled(spelling):
    return umami_csv(
        row | {"created_at": f"{datetime.fromisoformat(row['created_at']):{spelling}}"} for row in UMAMI_ROWS
    )


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffsep=;\r\nUmami export\r\n\r\n" + umami_csv([*UMAMI_ROWS, {}], delimiter=";", lineterminator="\r\n").replace("1234.5", "1234,5"),
        umami_csv(UMAMI_ROWS, UMAMI_COLUMNS[::-1], delimiter="\t", quoting=csv.QUOTE_ALL, lineterminator="\r").replace("session_id", "Session ID"),
        respelled("%m/%d/%Y %I:%M:%S %p"),
        respelled("%d.%m.%y %H:%M:%S"),
        respelled("%Y-%m-%d %H:%M:%S.25+00"),
    ],
    ids=["semicolons", "tabs", "american", "german", "postgresql"],
)  # fmt: skip
def test_other_spellings_give_the_same_figures(project, write, saved):
    assert "Rows imported: 7 (2026-03-10 to 2026-03-11, 2026-03-13)" in run_import(project, write(saved))
    assert total(project, FIGURES) == RIGHT


def test_pieces_end_between_rows(project, write, monkeypatch):
    monkeypatch.setattr(sheets, "PIECE_CHARACTERS", 500)
    rows = [umami_row("10:00:00", who=who, page_title='A "long"\r\ntitle\r\n' * 5) for who in range(40)]
    printed = run_import(project, write(umami_csv([*rows, umami_row("no-date")], lineterminator="\r\n")))
    assert "line 442: The date is “no-date”" in printed
    assert total(project, "visitors") == 40


RAW_DUMP = ["event_id", "website_id", "session_id", "visit_id", "created_at", "url_path", "event_type", "hostname"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (umami_csv(UMAMI_ROWS, RAW_DUMP), r"line 1: The header lacks browser, os, device, country\. .* psql command"),
        (umami_csv(UMAMI_ROWS, delimiter=" "), "line 1: No header names the columns session_id, created_at"),
        (umami_csv([]), "website_event.csv has no usable row"),
        (umami_csv([umami_row("10:00:00", hostname="other.example")]), "no usable row. Skipped, on hosts outside"),
        (umami_csv([umami_row("10:00:00", event_type="view")]), "no usable row.* line 2: event_type is “view”"),
        (umami_csv([umami_row("10:00:00", country="Germany")]), "line 2: country is “GERMANY”, which is not a code"),
        (umami_csv([umami_row("03/10/2026 10:00:05")]), "line 2: .* may be 10 March 2026 or 3 October 2026"),
        (respelled("%m/%d/%Y %H:%M"), "line 2: The time “03/13/2026 09:00” has lost its seconds"),
        (CLEAN.encode("cp1252"), "line 2: This is not UTF-8"),
        (CLEAN.encode("utf-16"), "is in UTF-16"),
        (CLEAN.replace("/blog", '"/blog'), "line 6: A quoted cell is not closed"),
        (gzip.compress(CLEAN.encode())[:-20], "cannot be unpacked, and may be cut short"),
        ("", "is empty"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_names_the_cause(project, write, content, message):
    with pytest.raises(RaahError, match=message):
        run_import(project, write(content))
    assert total(project, "pageviews") == 0
