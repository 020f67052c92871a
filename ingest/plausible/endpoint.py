"""POST /api/event, which answers as Plausible does."""

from ingest.endpoint import ANY_ORIGIN, Environ, StartResponse, posts_only, read_body, receive
from ingest.plausible.events import Event
from ingest.refusals import ForeignDomain, UnknownProject
from ingest.registry import registry
from ingest.site import Site


@posts_only
def plausible_app(environ: Environ, start_response: StartResponse) -> list[bytes]:
    event = Event(read_body(environ))
    reached: set[int] = set()
    refusals: list[UnknownProject | ForeignDomain] = []
    dropped = 0
    for domain in event.domains:
        try:
            site = _site(domain)
            if site.pk not in reached:
                report = event.report(min(site.domains, default=domain), environ.get("HTTP_ACCEPT_LANGUAGE"))
                dropped += not receive(site, report, environ)[0]
                reached.add(site.pk)
        except (UnknownProject, ForeignDomain) as refusal:
            refusals.append(refusal)
    if not reached:
        raise refusals[0]
    headers = [("Content-Type", "text/plain"), ANY_ORIGIN]
    if dropped or refusals:
        headers.append(("X-Plausible-Dropped", str(dropped + len(refusals))))
    start_response("202 Accepted", headers)
    return [b"ok"]


def _site(domain: str) -> Site:
    return registry.site(domain) if domain.startswith("proj_") else registry.site_of_domain(domain)
