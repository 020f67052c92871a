"""Django's error handlers. Under /api/ they answer in the API's shape."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _for_api(request, 400, "invalid", "This request cannot be read.") or defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "There is no such endpoint. /api/docs/ lists them."
    return _for_api(request, 404, "not_found", detail) or defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    detail = "Raah failed to answer. The server's log has the cause."
    return _for_api(request, 500, "server_error", detail) or defaults.server_error(request)


def _for_api(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse | None:
    return JsonResponse({"error": code, "detail": detail}, status=status) if request.path.startswith("/api/") else None
