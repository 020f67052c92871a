"""Copies the recipes into the docs, between their markers: `python -m dashboards.recipes.docs docs/*.md`."""

import re
import sys
from pathlib import Path

from dashboards.recipes import RECIPES

MARKED = re.compile(r"(<!-- recipe: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
LANGUAGES = {".conf": "nginx", ".mjs": "js"}


def as_markdown(name: str) -> str:
    parts = [RECIPES[name].advice]
    for path, text in RECIPES[name].files().items():
        suffix = Path(path).suffix
        parts.append(f"`{path}`\n\n```{LANGUAGES.get(suffix, suffix[1:])}\n{text}```")
    return "\n\n".join(parts) + "\n"


def filled(page: str) -> str:
    return MARKED.sub(lambda found: found[1] + as_markdown(found[2]) + found[3], page)


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:]):
        file.write_text(filled(file.read_text(encoding="utf-8")), encoding="utf-8")
