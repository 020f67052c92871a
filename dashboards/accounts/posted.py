"""For pages with several forms, each known by the name of its button."""

from typing import TypeVar

from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from rest_framework.generics import get_object_or_404

Row = TypeVar("Row", bound=Model)


def posted_data(request: HttpRequest, button: str) -> QueryDict | None:
    return request.POST if button in request.POST else None


def posted_row(request: HttpRequest, button: str, rows: QuerySet[Row]) -> Row | None:
    """The row whose key is the button's value, if that button was pressed."""
    return get_object_or_404(rows, pk=request.POST[button]) if button in request.POST else None


def saved(request: HttpRequest, message: str = "Saved.") -> HttpResponse:
    messages.success(request, message)
    return redirect(request.path)
