"""Who may open each URL. A module in `areas` says so for its part of the site, and makes the rows that its URLs name:

    def expectations(world):
        monitor = world.project.monitors.create(name=markup("monitor"), url="https://example.com/")
        return [
            Expect("alerts:monitors", "viewer"),
            Expect("alerts:monitor", "viewer", post="editor", pk=monitor.pk),
        ]

test_walk.py tries each as every kind of visitor, and the browser tests look for markup and for barriers on each.
"""

import importlib
import pkgutil

from django.urls import URLResolver, get_resolver, reverse

from tests.access import areas

MEMBERS = ["admin", "owner", "editor", "viewer"]
KEYS = ["manage key", "read key"]
# The visitors in each audience. A role, or a kind of key, takes in those above it.
AUDIENCES = {
    "public": [*MEMBERS, "outsider", "share link", "stranger", *KEYS, "outsider's key"],
    "user": [*MEMBERS, "outsider"],
    "shared": [*MEMBERS, "share link"],
    **{name: MEMBERS[: rank + 1] for rank, name in enumerate(MEMBERS)},
    "any key": [*KEYS, "outsider's key"],
    **{name: KEYS[: rank + 1] for rank, name in enumerate(KEYS)},
    "nobody": [],
}


class Expect:
    """`audience` may GET the URL; `post`, if it differs, may POST to it. Everyone else must be refused.

    `status` is what the audience's GET answers, or a set of such. `project_id` and `team_id` are filled in.
    List a name again for each other state of its page that the browser tests should see.
    """

    def __init__(self, name, audience, *, post=None, status=200, query=None, **arguments):
        assert {audience, post or audience} <= set(AUDIENCES)
        self.name, self.audience, self.post = name, audience, post or audience
        self.statuses = status if isinstance(status, set) else {status}
        self.query, self.arguments = query, arguments

    def url(self, project):
        known = {"project_id": project.public_id, "team_id": project.team_id}
        taken = {name: value for name, value in known.items() if name in routes()[self.name]}
        return reverse(self.name, kwargs=taken | self.arguments, query=self.query)


def routes(resolver=None, namespace="", arguments=()):
    """The name of every URL of the site, with the names of its arguments. One with no name goes by its pattern."""
    found = {}
    for entry in (resolver or get_resolver()).url_patterns:
        inner = (*arguments, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            found |= routes(entry, f"{namespace}{entry.namespace}:" if entry.namespace else namespace, inner)
        else:
            found[f"{namespace}{entry.name or entry.pattern}"] = inner
    return found


def all_expectations(world):
    modules = [
        importlib.import_module(f"{areas.__name__}.{area.name}") for area in pkgutil.iter_modules(areas.__path__)
    ]
    return [expect for module in modules for expect in module.expectations(world)]
