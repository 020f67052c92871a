import re

import pytest
from django.utils.text import slugify

from tests.support.server import ROOT
from tools import reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.text(), "Run python -m tools.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            assert anchor in map(slugify, re.findall(r"(?m)^#+ (.*)", path.read_text())), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_every_setting_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "raah/settings").glob("*.py"))
    documented = (ROOT / "docs/settings.md").read_text()
    assert {name for name in re.findall(r'"(RAAH_[A-Z_]+)"', source) if f"`{name}`" not in documented} == set()
