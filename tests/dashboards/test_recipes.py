from pathlib import Path

import pytest
from django.template import Context, Template

from dashboards.recipes import FILES, RECIPES
from dashboards.recipes.docs import MARKED, filled

DOCS = [page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md")]


def test_every_file_belongs_to_a_recipe():
    listed = {FILES / name / path for name, recipe in RECIPES.items() for path in recipe.paths}

    assert listed == {file for file in FILES.rglob("*") if file.is_file()}


def test_the_docs_show_every_recipe_as_it_is():
    assert {found[2] for page in DOCS for found in MARKED.finditer(page)} == RECIPES.keys()
    assert [filled(page) for page in DOCS] == DOCS, "Run: python -m dashboards.recipes.docs docs/*.md"


@pytest.mark.parametrize(("asked", "shown"), [("nuxt", "nuxt.config.js"), ("../../x", "index.html")])
def test_the_card_has_the_values_of_the_project(rf, settings, make_project, asked, shown):
    settings.RAAH_URL = "https://stats.example.com"
    project = make_project(domains=["shop.test", "blog.test"])
    context = Context({"request": rf.get("/", {"recipe": asked}), "project": project})
    card = Template("{% load recipes %}{% install_recipes project %}").render(context)

    for text in [shown, "https://stats.example.com/script.js", project.public_id, "shop.test,blog.test"]:
        assert text in card
    assert "<script" not in card
