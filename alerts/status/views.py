from django.conf import settings
from django.contrib import messages
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.text import slugify

from alerts.models import Notice, StatusPage
from alerts.pages import action, bound, editing_page, form_page, go, show, viewing
from alerts.status import copies, snapshot
from alerts.status.forms import NoticeForm, StatusPageForm
from alerts.status.publishing import publish_soon
from raah.projects.models import Project


@viewing
def status_pages(request: HttpRequest, project: Project) -> HttpResponse:
    return show(
        request,
        project,
        "status/list",
        pages=project.status_pages.defer("logo").annotate(size=Count("components")).order_by("title"),
    )


@viewing
def status_page(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    page = get_object_or_404(project.status_pages, pk=pk)
    notices = page.notices.filter(removed=False).order_by(F("resolved_at").desc(nulls_first=True))
    return show(
        request,
        project,
        "status/detail",
        page=page,
        snapshot=snapshot.take(page, timezone.now()),
        notices=notices.prefetch_related("updates")[:50],
        subscribers=page.subscribers.exclude(confirmed_at=None).count(),
        has_mail=bool(settings.RAAH_EMAIL_URL),
        badge=f"[![Status]({page.url}badge.svg)]({page.url})",
    )


@editing_page
def edit(request: HttpRequest, project: Project, pk: int | None = None) -> HttpResponse:
    if pk is not None:
        page = get_object_or_404(project.status_pages, pk=pk)
    else:
        page = StatusPage(project=project, title=project.name, slug=slugify(project.name)[:60])
    form = StatusPageForm(split_domain_port(request.get_host())[0], instance=page, **bound(request))
    return form_page(request, project, form, "status/form", lambda saved: go("status_page", project, saved.pk))


@action
def delete(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    page = get_object_or_404(project.status_pages, pk=pk)
    page.delete()
    copies.forget_index()
    messages.success(request, f"“{page}” was deleted.")
    return go("status_pages", project)


@editing_page
def edit_notice(request: HttpRequest, project: Project, pk: int, notice: int | None = None) -> HttpResponse:
    page = get_object_or_404(project.status_pages, pk=pk)
    found = get_object_or_404(page.notices, pk=notice, removed=False) if notice is not None else Notice(page=page)
    form = NoticeForm(instance=found, **bound(request))
    return form_page(request, project, form, "status/notice_form", lambda _: go("status_page", project, pk))


@action
def remove_notice(request: HttpRequest, project: Project, pk: int, notice: int) -> HttpResponse:
    found = get_object_or_404(Notice, page__project=project, page=pk, pk=notice)
    found.removed = True
    found.save(update_fields=["removed"])
    publish_soon([pk])
    messages.success(request, f"“{found}” was removed from the page.")
    return go("status_page", project, pk)
