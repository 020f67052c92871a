"""CSV as a spreadsheet wants it."""

import csv
from collections.abc import Iterable, Sequence
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def csv_response(name: str, rows: Iterable[Sequence[Any]]) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.csv") or ""
    # Without the mark, Excel reads the file in the system's legacy encoding.
    response.write("\ufeff")
    # Quoting all text keeps a cell whole where the spreadsheet also splits at semicolons.
    csv.writer(response, quoting=csv.QUOTE_NONNUMERIC).writerows([_cell(value) for value in row] for row in rows)
    return response


def _cell(value: Any) -> str | float:
    if isinstance(value, int | float):
        return round(value, 4)
    text = "" if value is None else str(value)
    could_run = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if could_run else text
