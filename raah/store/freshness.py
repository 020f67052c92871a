"""How far the stored figures can be trusted to be complete."""

from datetime import UTC, datetime, timedelta

from django.db.models import Min
from django.utils import timezone

from raah.store.models import Heartbeat

LONGEST_SILENCE = timedelta(seconds=20)
_ACCEPTING = "accepting"
_WRITER = "writer:"


def complete_until() -> datetime:
    """All events accepted before this instant can be queried."""
    slowest = Heartbeat.objects.filter(name__startswith=_WRITER).aggregate(at=Min("at"))["at"]
    return slowest or datetime.fromtimestamp(0, UTC)


def accepting_since() -> datetime:
    """Since when events have been accepted without a break; now, during a break."""
    now = timezone.now()
    beat = Heartbeat.objects.filter(name=_ACCEPTING, at__gte=now - LONGEST_SILENCE).first()
    return beat.unbroken_since if beat else now


def note_complete(shard: int, until: datetime) -> None:
    _beat(f"{_WRITER}{shard}", until)


def forget_shards_from(first: int) -> None:
    """A buffer with fewer shards than the last one has no writer for the others."""
    kept = [f"{_WRITER}{shard}" for shard in range(first)]
    Heartbeat.objects.filter(name__startswith=_WRITER).exclude(name__in=kept).delete()


def note_accepting() -> None:
    _beat(_ACCEPTING, timezone.now())


def _beat(name: str, at: datetime) -> None:
    if not Heartbeat.objects.filter(name=name, at__gte=at - LONGEST_SILENCE).update(at=at):
        Heartbeat.objects.update_or_create(name=name, defaults={"at": at, "unbroken_since": at})
