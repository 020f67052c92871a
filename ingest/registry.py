"""Every project's settings, in memory. Its size follows the number of projects, and never what senders send."""

import logging
import threading
from collections.abc import Iterable
from contextlib import suppress
from time import monotonic

from django.db import Error as DatabaseError
from django.db import connection

from ingest.refusals import Unavailable, UnknownProject
from ingest.site import Site
from raah.errors import RaahError
from raah.hosts import normalize_host, parent_domains
from raah.projects.models import Project

log = logging.getLogger(__name__)

LOOK_UPS_PER_SECOND = 20
MAX_ID_LENGTH = 32


class Registry:
    def __init__(self) -> None:
        self._sites: dict[str, Site] = {}
        self._by_domain: dict[str, Site] = {}
        self._rows: dict[int, tuple[object, ...]] = {}
        self._refreshing = threading.Lock()
        self._away = False
        self._second = 0
        self._looked_up: set[str] = set()  # in that second

    def site(self, public_id: str) -> Site:
        return self._sites.get(public_id) or self._look_up(public_id)

    def site_of_domain(self, domain: str) -> Site:
        """The project with a domain, or else with the nearest one above it. A new project is found within a second."""
        if not self._rows and not self._away:  # The first refresh may not have run yet.
            with suppress(DatabaseError):
                self.refresh()
        with suppress(ValueError):
            for parent in parent_domains(normalize_host(domain)):
                if site := self._by_domain.get(parent):
                    return site
        raise self._unknown("No project has this domain. Add it in the project's settings.")

    def refresh(self) -> None:
        """Catches up with the database. While that is away, what is known stays in force."""
        with self._refreshing:
            projects = Project.objects.select_related("team")
            try:
                # Bare rows are compared, which costs far less than building every model each second.
                with connection.cursor() as cursor:
                    cursor.execute(*projects.query.sql_with_params())
                    rows = {row[0]: row for row in cursor.fetchall()}
                changed = projects.in_bulk([pk for pk, row in rows.items() if self._rows.get(pk) != row])
            except DatabaseError:
                self._away = True
                raise
            if changed or rows.keys() != self._rows.keys() or len(rows) != len(self._sites):
                unchanged = rows.keys() - changed.keys()
                kept = {name: site for name, site in self._sites.copy().items() if site.pk in unchanged}
                self._sites = kept | _sites_of(list(changed.values()))
                self._by_domain = _by_domain(self._sites.copy().values())
            self._rows, self._away = rows, False

    def _look_up(self, public_id: str) -> Site:
        """Finds a project that is newer than the last refresh. Past the allowance, the next refresh finds it."""
        if (second := int(monotonic())) != self._second:
            self._second, self._looked_up = second, set()
        allowed = len(self._looked_up) < LOOK_UPS_PER_SECOND and public_id not in self._looked_up
        if allowed and not self._away and len(public_id) <= MAX_ID_LENGTH:
            try:
                found = _sites_of(list(Project.objects.select_related("team").filter(public_id=public_id)))
            except DatabaseError:
                self._away = True
                connection.close()
            else:
                self._sites.update(found)
                if public_id in found:
                    return found[public_id]
                self._looked_up.add(public_id)
        raise self._unknown("No project has this id. Copy the tag again from the project's settings.")

    def _unknown(self, detail: str) -> RaahError:
        if self._away:
            return Unavailable("The project cannot be looked up now, because the database is away.")
        return UnknownProject(detail)


def _by_domain(sites: Iterable[Site]) -> dict[str, Site]:
    """The oldest project keeps a domain, and only its team may claim one below it, so that nobody takes its events."""
    owners: dict[str, Site] = {}
    for site in sorted(sites, key=lambda site: site.pk):
        for domain in site.domains:
            name = domain.removeprefix("www.")  # as Plausible names a site
            if all(owners[parent].team == site.team for parent in parent_domains(name) if parent in owners):
                owners.setdefault(name, site)
    return owners


def _sites_of(projects: list[Project]) -> dict[str, Site]:
    sites = {}
    for project in projects:
        try:
            sites[project.public_id] = Site.of(project)
        except (ValueError, TypeError):
            log.exception("The settings of project %s cannot be used", project.public_id)
    return sites


registry = Registry()
