"""Serving status pages to anyone, at /status/SLUG/ and on custom domains. Nothing here touches a session."""

from collections.abc import Callable, Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotModified
from django.http.request import split_domain_port
from django.views.decorators.common import no_append_slash
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from alerts.status import copies

# A logo may be an SVG, in which a script must never run as this origin.
PAGE_POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'"
IMAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


@csrf_exempt
@require_safe
def front(request: HttpRequest, slug: str) -> HttpResponse:
    return serve(request, slug, "")


@no_append_slash
@csrf_exempt
@require_safe
def serve(request: HttpRequest, slug: str, path: str) -> HttpResponse:
    copy = copies.copy_of(slug)
    file = copy and (copy.stale if copy.is_stale else copy.fresh).get(path)
    if not (copy and file):
        return not_found()
    tag = f'W/"{copy.rendered_at.timestamp()}{"-stale" * copy.is_stale}"'
    if request.META.get("HTTP_IF_NONE_MATCH") == tag:
        response: HttpResponse = HttpResponseNotModified()
    elif len(file.body) > 1000 and "gzip" in request.META.get("HTTP_ACCEPT_ENCODING", ""):
        response = HttpResponse(file.packed, file.content_type, headers={"Content-Encoding": "gzip"})
    else:
        response = HttpResponse(file.body, file.content_type)
    response["ETag"], response["Vary"] = tag, "Accept-Encoding"
    # A proxy may share a copy for a moment; a browser asks every time.
    response["Cache-Control"] = "public, max-age=0, s-maxage=10"
    response["Access-Control-Allow-Origin"] = "*"
    response["Content-Security-Policy"] = IMAGE_POLICY if file.content_type.startswith("image/") else PAGE_POLICY
    return response


def not_found() -> HttpResponse:
    return HttpResponse("There is no such status page.\n", "text/plain", status=404)


@require_safe
def known_domain(request: HttpRequest) -> HttpResponse:
    """Tells a proxy whether to get a certificate for a domain, as Caddy's on-demand TLS asks."""
    return HttpResponse("OK\n", "text/plain") if _slug_for(request.GET.get("domain", "")) else not_found()


def is_public(environ: Mapping[str, Any]) -> bool:
    """Whether a request is answered from memory, and so need not wait its turn among slower pages."""
    if environ["REQUEST_METHOD"] not in ("GET", "HEAD") or environ.get("QUERY_STRING", "").startswith("token="):
        return False
    return environ["PATH_INFO"].startswith("/status/") or bool(_slug_for(environ.get("HTTP_HOST", "")))


def custom_domains(
    get_response: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    """Middleware. On a status page's own domain there is that page, and nothing else of Raah."""

    def route(request: HttpRequest) -> HttpResponseBase:
        if slug := _slug_for(request.META.get("HTTP_HOST", "")):
            request.path_info = f"/status/{slug}{request.path_info}"
        return get_response(request)

    return route


def _slug_for(host: str) -> str | None:
    domain = split_domain_port(host)[0]
    return copies.slug_at(domain) if "." in domain and not domain.rpartition(".")[2].isdigit() else None
