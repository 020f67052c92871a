from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from raah.projects.cleaning import LISTS, clean_host, clean_path, clean_timezone


@pytest.mark.parametrize(
    "text", ["example.com", "EXAMPLE.com.", "https://example.com:8443/a?b#c", "example.com/pricing", "*.example.com"]
)
def test_a_host_as_people_paste_it(text):
    assert clean_host(text) == "example.com"


@pytest.mark.parametrize("text", ["https://", "ada@example.com", "a b", "exa*mple.com", '"><script>', "a" * 300])
def test_what_is_no_host(text):
    with pytest.raises(ValidationError, match="not a host name"):
        clean_host(text)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("/", "/"),
        ("admin/", "/admin"),
        ("https://example.com/caf%C3%A9?x", "/café"),
        ("/caf%E9", "/caf%E9"),
        ("*.pdf", "*.pdf"),
    ],
)
def test_a_path_is_spelled_as_pages_are(text, path):
    assert clean_path(text) == path


def test_a_time_zone_in_any_case():
    assert clean_timezone(" america/new york") == "America/New_York"


@given(st.sampled_from(list(LISTS)), st.lists(st.text() | st.text("aé.:/[]*%0@ "), max_size=3))
def test_any_text_is_refused_or_becomes_entries_that_can_be_stored(name, entries):
    with suppress(ValidationError):
        assert all(entry and entry.isprintable() for entry in LISTS[name](entries))


def test_a_list_has_a_limit():
    with pytest.raises(ValidationError, match="at most 200"):
        LISTS["domains"](f"site{number}.example" for number in range(201))
