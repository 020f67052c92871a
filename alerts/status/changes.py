from collections.abc import Sequence

from django.db.models import Q
from django.utils import timezone

from alerts.models import Component, Monitor, Rule, StatusPage, Watch


def mark_changed(watches: Sequence[Watch]) -> None:
    """Has the pages that show these rendered again at the next tick."""
    if watches:
        monitors = [watch for watch in watches if isinstance(watch, Monitor)]
        rules = [watch for watch in watches if isinstance(watch, Rule)]
        showing = Component.objects.filter(Q(monitor__in=monitors) | Q(rule__in=rules))
        StatusPage.objects.filter(pk__in=showing.values("page")).update(render_at=timezone.now())
