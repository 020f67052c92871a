"""The API's reference, which holds nothing of any project and so is public."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dashboards.api.description import description


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html")


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(description())
