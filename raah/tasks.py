from datetime import timedelta

from django.utils import timezone

from raah.celery import every
from raah.jobs.models import Job
from raah.operations import aside, backup, erasing, exporting, outbox, purging  # noqa: F401  They register their jobs.


@every(900)
def apply_retention() -> None:
    purging.schedule()


@every(900)
def forget_old_jobs() -> None:
    outbox.sweep()
    now = timezone.now()
    Job.objects.filter(kind__startswith="preview_", created_at__lt=now - timedelta(days=1)).delete()
    Job.objects.filter(kind__in=["purge", "export", "erase"], alive_at__lt=now - timedelta(days=90)).delete()
