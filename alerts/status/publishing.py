"""Rendering status pages into their stored copies: after each change, and once a minute as time passes."""

import logging
import time
from collections.abc import Iterable
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from alerts.models import Rendering, StatusPage
from alerts.status import copies, notices, snapshot
from alerts.status.files import files_of

logger = logging.getLogger(__name__)

REFRESH = timedelta(minutes=1)
SECONDS_PER_TICK = 0.8


def publish_due() -> None:
    due, began = StatusPage.objects.filter(render_at__lte=timezone.now()), time.monotonic()
    for pk, render_at in list(due.order_by("render_at").values_list("pk", "render_at")[:200]):
        if time.monotonic() - began > SECONDS_PER_TICK:
            return
        if due.filter(pk=pk, render_at=render_at).update(render_at=timezone.now() + REFRESH):
            try:
                publish(pk)
            except Exception:
                logger.exception("Status page %d could not be rendered", pk)


def publish_soon(pages: Iterable[int]) -> None:
    """For a user's own change, which should show as soon as it is stored. The job renders it if this fails."""
    keys = set(pages)
    StatusPage.objects.filter(pk__in=keys).update(render_at=timezone.now())
    for pk in keys:
        transaction.on_commit(partial(publish, pk), robust=True)


def publish(pk: int) -> None:
    row, now = StatusPage.objects.filter(pk=pk), timezone.now()
    with transaction.atomic():
        if not (page := row.select_for_update().first()):
            return
        notices.follow_incidents(page)
    taken = snapshot.take(page, now)
    files = list(files_of(taken)) if page.published else []
    with transaction.atomic():
        # Of two renderings at once, the one that began last stays.
        if not row.exclude(rendered_at__range=(now, timezone.now())).update(rendered_at=now):
            return
        page.renderings.all().delete()
        Rendering.objects.bulk_create(files)
        if page.published:
            notices.announce_maintenance(page, taken.windows)
        if turns := [window.end if window.is_running else window.start for window in taken.windows]:
            row.filter(render_at__gt=min(turns)).update(render_at=min(turns))
    copies.forget_index()
