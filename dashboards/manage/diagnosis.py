"""What the install check finds: whether events arrive, why some do not, and what is set up wrong."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone

from raah.addresses import is_public, parse_address
from raah.hosts import in_domains
from raah.intake import counts, geoip
from raah.intake.models import AddressSample, Reason
from raah.projects.models import Project
from raah.stats import engine
from raah.stats.query import Period, Query

MIN_VISITORS = 12
# The networks of clouds and CDNs, where proxies run and people rarely do.
HOSTING_NETWORKS = frozenset(
    [
        *(14618, 16509),  # Amazon, and so Vercel and Netlify
        *(15169, 396982),  # Google
        *(16625, 20940, 63949),  # Akamai and Linode
        8075,  # Microsoft
        12876,  # Scaleway
        13335,  # Cloudflare
        14061,  # DigitalOcean
        16276,  # OVH
        20473,  # Vultr
        24940,  # Hetzner
        31898,  # Oracle
        40509,  # Fly.io
        45102,  # Alibaba
        54113,  # Fastly
    ]
)


@dataclass(frozen=True)
class Diagnosis:
    """Counts are of today and yesterday."""

    last_event: datetime | None
    accepted: int
    foreign: list[counts.Total]
    dropped: list[counts.Total]
    crowded_address: AddressSample | None
    hosting_network: str | None
    geoip: geoip.Status

    @property
    def is_quiet(self) -> bool:
        return self.last_event is not None and self.last_event < timezone.now() - timedelta(days=1)


def diagnose(project: Project) -> Diagnosis:
    period = Period(project.today() - timedelta(days=1), project.today())
    totals = counts.totals(project, period.start)
    accepted = sum(total.events for total in totals if total.reason == Reason.ACCEPTED)
    foreign = [total for total in totals if total.reason == Reason.FOREIGN_DOMAIN and total.detail]
    return Diagnosis(
        last_event=counts.last_accepted(project),
        accepted=accepted,
        foreign=[total for total in foreign if not in_domains(total.detail, project.domains)],
        dropped=[total for total in totals if total.reason != Reason.ACCEPTED and total not in foreign],
        crowded_address=counts.crowded_address(project),
        hosting_network=_hosting_network(project, period) if accepted else None,
        geoip=geoip.status(),
    )


def address_fault() -> str | None:
    """Why a public site could not load the tag from RAAH_URL: `local` or `http`."""
    url = urlsplit(settings.RAAH_URL)
    address = parse_address(host := url.hostname or "")
    if in_domains(host, ["localhost", "local", "internal"]) or (address is not None and not is_public(address)):
        return "local"
    return "http" if url.scheme == "http" else None


def _hosting_network(project: Project, period: Period) -> str | None:
    """The commonest one's name, if most visitors come from such networks."""
    rows = engine.run(Query(project, period, ["visitors"], ["asn", "isp"], limit=1000)).rows
    hosted = [row for row in rows if row["asn"] in HOSTING_NETWORKS]
    everyone = sum(row["visitors"] for row in rows)
    if everyone >= MIN_VISITORS and 2 * sum(row["visitors"] for row in hosted) > everyone:
        return str(hosted[0]["isp"] or f"AS{hosted[0]['asn']}")
    return None
