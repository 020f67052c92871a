"""The OpenAPI description, which holds nothing of any project and so is public."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html")


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(_schema())


@cache
def _schema() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
