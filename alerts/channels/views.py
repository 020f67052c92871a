from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import add_never_cache_headers

from alerts.addresses import host_only
from alerts.channels.forms import ChannelForm
from alerts.channels.kinds import KINDS
from alerts.channels.message import Message
from alerts.delivery import outbox
from alerts.models import Channel, Delivery
from alerts.pages import action, bound, editing_page, form_page, go, show, viewing
from raah.projects.access import Role, role_in
from raah.projects.models import Project

LOG_LENGTH = 50


def edits_team(request: HttpRequest, project: Project) -> bool:
    """A guest of one project may use its team's channels, but not change them."""
    return (role_in(request.user, project.team) or 0) >= Role.EDITOR


def _own(request: HttpRequest, project: Project, pk: int) -> Channel:
    found = get_object_or_404(Channel.of(project), pk=pk)
    if found.shared and not edits_team(request, project):
        raise PermissionDenied("This channel is the team's, so changing it needs the editor role in the team.")
    return found


@viewing
def channels(request: HttpRequest, project: Project) -> HttpResponse:
    latest = Delivery.objects.filter(channel=OuterRef("pk"), project=project, attempts__gt=0).order_by("-tried_at")
    found = Channel.of(project).annotate(
        last_status=Subquery(latest.values("status")[:1]), last_result=Subquery(latest.values("result")[:1])
    )
    return show(request, project, "channels/list", channels=found, kinds=KINDS)


@viewing
def channel(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    return _detail(request, project, get_object_or_404(Channel.of(project), pk=pk))


def _detail(request: HttpRequest, project: Project, found: Channel, secret: str = "") -> HttpResponse:
    deliveries = list(found.deliveries.filter(project=project).order_by("-pk")[:LOG_LENGTH])
    return show(
        request,
        project,
        "channels/detail",
        channel=found,
        address=host_only(found.url),
        secret=secret,
        may_change=not found.shared or edits_team(request, project),
        lacks_mail=found.kind == "email" and not settings.RAAH_EMAIL_URL,
        log=[(delivery, Message(delivery.message_id, delivery.payload)) for delivery in deliveries],
        is_sending=any(delivery.status == Delivery.Status.PENDING for delivery in deliveries),
    )


@editing_page
def add(request: HttpRequest, project: Project, kind: str) -> HttpResponse:
    if kind not in KINDS:
        raise Http404

    def then(made: Channel) -> HttpResponse:
        if not made.secret:
            return go("channel", project, made.pk)
        # Shown in this answer alone, so that no session or cookie ever holds it.
        response = _detail(request, project, made, made.secret)
        add_never_cache_headers(response)
        return response

    form = ChannelForm(project, edits_team(request, project), instance=Channel(kind=kind), **bound(request))
    return form_page(request, project, form, "channels/form", then)


@editing_page
def edit(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    form = ChannelForm(project, edits_team(request, project), instance=_own(request, project, pk), **bound(request))
    return form_page(request, project, form, "channels/form", lambda _: go("channel", project, pk))


@action
def test(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(Channel.of(project), pk=pk)
    if not found.deliveries.filter(project=project, lane__startswith="test:", status=Delivery.Status.PENDING).exists():
        outbox.test_message(project, found)
    return go("channel", project, pk)


@action
def delete(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    found = _own(request, project, pk)
    found.delete()
    messages.success(request, f"“{found}” was deleted.")
    return go("channels", project)
