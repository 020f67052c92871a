import gzip
import io
import itertools
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.imports.files import unpacking
from ingest.imports.files.cells import count_in, measurement_in
from ingest.imports.files.dates import Ambiguous, Dates
from ingest.imports.files.sheets import BadRow
from ingest.imports.formats import names, recognise
from raah.errors import RaahError
from tests.support.exports import UMAMI_DATA, UMAMI_ROWS, umami_csv, write_zip

SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d. %m. %Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%-m/%-d/%y", "%d-%m-%Y", "%d-%b-%y", "%B %-d, %Y", "%A, %B %d, %Y"]  # fmt: skip
instants = st.datetimes(datetime(2010, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001


@given(st.lists(instants, min_size=1, max_size=5), st.sampled_from(SPELLINGS), st.sampled_from([" %H:%M:%S", " %-I:%M:%S %p", "T%H:%M:%SZ"]))  # fmt: skip
def test_a_time_is_read_right_or_not_at_all(instants, spelling, clock):
    cells = [instant.strftime(spelling + clock) for instant in instants]
    dates = Dates(cells)
    for cell, instant in zip(cells, instants, strict=True):
        try:
            assert dates.unix_ms(cell) == int(instant.replace(microsecond=0).timestamp()) * 1000
        except Ambiguous:
            assert spelling in ("%d/%m/%Y", "%m/%d/%Y", "%-m/%-d/%y", "%d-%m-%Y")
            assert spelling.endswith("y") or max(one.day for one in instants) <= 12


def test_a_later_row_settles_the_order():
    assert Dates(["01/02/2026", "13/02/2026"]).day("01/02/2026") == date(2026, 2, 1)
    assert Dates(["01/02/2026", "02/13/2026"]).day("01/02/2026") == date(2026, 1, 2)


@pytest.mark.parametrize("cell", ["2026-03-10 15:30:07+05:30", "2026-03-10 10:00:07 UTC", "46091,41675", " 2026-03-10 10:00:07"])  # fmt: skip
def test_offsets_and_serial_numbers(cell):
    assert Dates([cell]).unix_ms(cell) == datetime(2026, 3, 10, 10, 0, 7, tzinfo=UTC).timestamp() * 1000


@given(st.integers(0, 10**12), st.sampled_from(["", ",", ".", " ", "\u202f", "'"]))
def test_counts_with_any_grouping(number, separator):
    assert count_in(f"{number:,}".replace(",", separator), "visits") == number


@pytest.mark.parametrize("cell", ["", "-1", "1.5", "1,2345", "1.25E+01", "12%"])
def test_what_is_no_count(cell):
    with pytest.raises(BadRow, match="not a whole number"):
        count_in(cell, "visits")


def test_an_exponent_counts_only_with_all_its_digits():
    assert count_in("1.2030E+03", "visits") == 1203
    with pytest.raises(BadRow, match="may have rounded"):
        count_in("1.2E+03", "visits")


def test_a_comma_in_a_measurement_is_never_guessed():
    assert [measurement_in(cell, "lcp") for cell in ("0,125", "1234,5", "\\N")] == [0.125, 1234.5, None]
    with pytest.raises(BadRow, match="thousands or decimals"):
        measurement_in("1,234", "lcp")


def test_a_zip_as_macos_makes_it_with_gzipped_files_inside(tmp_path):
    files = {"export/website_event.csv.gz": gzip.compress(umami_csv(UMAMI_ROWS).encode()), "export/": ""}
    files |= {"__MACOSX/export/._website_event.csv.gz": "\0", "export/event_data.csv": UMAMI_DATA}
    export = recognise(write_zip(tmp_path / "export.zip", files), "export.zip")
    assert [member.name for member in export.members] == ["website_event.csv.gz", "event_data.csv"]


def test_a_zip_past_the_limit_is_refused_by_the_size_that_it_states(tmp_path):
    with zipfile.ZipFile(tmp_path / "large.zip", "w") as archive:
        archive.writestr("website_event.csv", "")
        archive.filelist[0].file_size = (unpacking.MAX_UNPACKED_GB << 30) + 1
    with pytest.raises(RaahError, match="unpacks to over 50 GB"):
        recognise(tmp_path / "large.zip", "large.zip")


def test_a_gzip_file_that_swells_is_stopped_early(write):
    path = write(gzip.compress(umami_csv([]).encode()) + gzip.compress(b"\n" * (8 << 20)) * 1000, "endless.csv.gz")
    with pytest.raises(RaahError, match="over 300 times its size"):
        recognise(path, path.name).digest()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no export that Raah knows"),
        ({"events.csv": "event,total", "pages.csv": "page,total"}, "holds no export that Raah knows"),
        ({"[Content_Types].xml": "", "xl/workbook.xml": ""}, "workbook"),
        ({"a/imported_visitors.csv": "", "b/imported_visitors.csv": ""}, "one export at a time"),
        (dict.fromkeys(map(str, range(1001)), ""), "the limit is 1,000"),
    ],
)
def test_other_archives(tmp_path, files, message):
    with pytest.raises(RaahError, match=message):
        recognise(write_zip(tmp_path / "other.zip", files), "other.zip")


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_zip_with_any_byte_changed_is_refused_or_read_right(write, method):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("é.ndjson", '{"a": 1}')
    whole = file.getvalue()
    digest = recognise(write(whole), "a.zip").digest()
    for at, byte in itertools.product(range(4, len(whole)), (b"\0", b"\xff")):
        with suppress(RaahError):
            assert recognise(write(whole[:at] + byte + whole[at + 1 :]), "a.zip").digest() == digest


def test_names_with_odd_spaces_or_wide_letters():
    assert (names.browser_named("Microsoft\xa0Edge"), names.system_named("Mac  OS")) == ("Edge", "macOS")
    assert (names.device_named("ｌａｐｔｏｐ"), names.place_of("ＤＥ", "DE-BY")[:2]) == ("Desktop", ("DE", "Bavaria"))


def test_a_download_that_was_cut_short(write):
    whole = write_zip(io.BytesIO(), {"website_event.csv": umami_csv(UMAMI_ROWS)}).getvalue()
    with pytest.raises(RaahError, match="may be cut short"):
        recognise(write(whole[:-30], "cut.zip"), "cut.zip")
