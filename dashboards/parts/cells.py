"""What a table's cell may hold besides a figure."""

from collections.abc import Callable

from django.utils.html import format_html
from django.utils.safestring import SafeString

from dashboards.parts.columns import Column
from raah.stats.query import Row
from raah.stats.values import UNKNOWN

NOTHING = format_html('<span class="unknown">{}</span>', UNKNOWN)


def drawn(key: str, label: str, render: Callable[[Row], str], description: str = "") -> Column:
    """A column with no value to sort or download."""
    return Column(key, label, description=description, render=render, sortable=False, in_csv=False)


def clipped(text: str | None, whole: str = "") -> SafeString:
    """A long name in a cell that must stay narrow."""
    return format_html('<span class="clipped" title="{}">{}</span>', whole or text, text) if text else NOTHING


def wrapped(text: str) -> SafeString:
    """A row's name that breaks rather than lose its end, which tells endpoints and elements apart."""
    return format_html('<span class="wrapped" title="{0}">{0}</span>', text)


def unbroken(text: str) -> SafeString:
    return format_html('<span class="nowrap">{}</span>', text)
