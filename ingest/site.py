import re
from dataclasses import dataclass
from fnmatch import translate

from raah.addresses import Networks
from raah.projects.models import Project
from raah.projects.privacy import Privacy


@dataclass(frozen=True, slots=True, eq=False)
class Site:
    """A project's settings at one moment. Caches key on its identity, so changed settings make a new one."""

    pk: int
    team: int
    zone: str
    domains: frozenset[str]
    path_patterns: tuple[tuple[str, ...], ...]  # each as its segments; the first is a host, or empty
    excluded_networks: Networks | None
    excluded_hosts: frozenset[str]
    excluded_paths: re.Pattern[str] | None
    privacy: Privacy

    @classmethod
    def of(cls, project: Project) -> "Site":
        patterns = [tuple(pattern.rstrip("/").split("/")) for pattern in project.path_patterns]
        return cls(
            pk=project.pk,
            team=project.team_id,
            zone=project.timezone,
            domains=frozenset(project.domains),
            path_patterns=tuple(sorted(patterns, key=_most_exact_first)),
            excluded_networks=Networks(project.excluded_networks) if project.excluded_networks else None,
            excluded_hosts=frozenset(project.excluded_hosts),
            excluded_paths=_wildcards(project.excluded_paths) if project.excluded_paths else None,
            privacy=project.privacy,
        )


def _most_exact_first(pattern: tuple[str, ...]) -> tuple[int, list[bool]]:
    return -len(pattern), [not part or part[0] in ":*" for part in pattern]


def _wildcards(patterns: list[str]) -> re.Pattern[str]:
    # fnmatch's expressions do not backtrack. Only its `*` is wanted, and a page has no trailing slash.
    literal = (re.sub(r"[?\[]", r"[\g<0>]", pattern.rstrip("/") or "/") for pattern in patterns)
    return re.compile("|".join(map(translate, literal)))
