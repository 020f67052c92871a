import json

import pytest

from tests.support.exports import UMAMI_DATA, UMAMI_ROWS, plausible_files, umami_csv, write_zip


@pytest.fixture
def write(tmp_path):
    def write(content, name="website_event.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def plausible_zip(tmp_path):
    return write_zip(tmp_path / "example_com_20260314.zip", plausible_files())


@pytest.fixture
def umami_zip(tmp_path):
    files = {"website_event.csv": umami_csv(UMAMI_ROWS), "event_data.csv": UMAMI_DATA, "session_data.csv": ""}
    return write_zip(tmp_path / "umami.zip", files)


@pytest.fixture
def write_lines(write):
    return lambda lines, name="lines.ndjson": write("".join(f"{json.dumps(one)}\n" for one in lines), name)
