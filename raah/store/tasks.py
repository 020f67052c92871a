from raah.celery import every
from raah.store import summaries


@every(30)
def summarise_finished_days() -> None:
    summaries.summarise_due()


@every(3600)
def sweep_summaries() -> None:
    summaries.sweep()
