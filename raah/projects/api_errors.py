"""Every API error has one shape: {"error": "a_code", "detail": "a sentence that names the cause"}."""

import logging
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import exceptions as django_errors
from django.core.signals import got_request_exception
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.settings import api_settings

from raah.errors import RaahError

logger = logging.getLogger(__name__)


def error_response(error: Exception, context: dict[str, Any]) -> Response:
    status, code, detail = _describe(error) or _unexpected(context["request"])
    response = Response({"error": code, "detail": detail}, status)
    if challenge := getattr(error, "auth_header", None):
        response["WWW-Authenticate"] = challenge
    return response


def _describe(error: Exception) -> tuple[int, str, str] | None:
    match error:
        case RaahError():
            return error.status, error.code, str(error)
        case exceptions.ValidationError():
            return 400, "invalid", " ".join(_sentences(error.detail))
        case django_errors.ValidationError():
            return 400, "invalid", " ".join(_sentences(getattr(error, "message_dict", error.messages)))
        case exceptions.ParseError():
            return 400, "invalid_body", str(error.detail)
        case exceptions.APIException():
            return error.status_code, getattr(error.detail, "code", error.default_code), str(error.detail)
        case django_errors.RequestDataTooBig():
            return 413, "too_large", f"The body is over {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."
        case RecursionError():
            return 400, "invalid_body", "The body is nested too deeply."
        case django_errors.PermissionDenied():
            return 403, "forbidden", str(error) or "This is not allowed."
        case Http404():
            return 404, "not_found", "Nothing has this id."
    return None


def _unexpected(request: Any) -> tuple[int, str, str]:
    logger.exception("The API failed")
    got_request_exception.send(sender=None, request=request)
    return 500, "server_error", "Raah failed to answer. The server's log has the cause."


def _sentences(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            whole = name in (api_settings.NON_FIELD_ERRORS_KEY, django_errors.NON_FIELD_ERRORS)
            yield from _sentences(inner, field if whole else f"{field}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, field)
    else:
        yield f"{field}: {detail}" if field else str(detail)
