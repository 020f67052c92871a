from threading import Thread

from ingest import geoip_download
from raah.celery import every
from raah.intake import counts, geoip


@every(10)
def renew_geoip() -> None:
    # A download takes minutes, for which it must hold neither a worker nor a shutdown.
    for kind in filter(geoip_download.is_due, geoip.KINDS):
        Thread(target=geoip_download.renew, args=[kind], name=f"geoip-{kind}", daemon=True).start()


@every(3600)
def forget_old_counts() -> None:
    counts.forget_old()
