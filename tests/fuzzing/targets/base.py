"""What the targets share."""

import json
from contextlib import suppress

from django.core.exceptions import ValidationError

from ingest.site import Site
from raah.errors import RaahError
from raah.projects.models import Project, Team
from tests.fuzzing.store import PROJECT, Store

TARGETS = {}
STORE = Store()


EXAMPLE = Project(
    pk=PROJECT, team=Team(), domains=["example.com"], timezone="America/Santiago", path_patterns=["/u/:name"]
)
SITE = Site.of(EXAMPLE)


def target(*seeds):
    def register(function):
        def run(data):
            """Returns whether the input was taken."""
            with suppress(RaahError, ValidationError):
                function(data)
                return True
            return False

        encoded = (seed if isinstance(seed, str | bytes) else json.dumps(seed) for seed in seeds)
        TARGETS[function.__name__] = run, [seed.encode() if isinstance(seed, str) else seed for seed in encoded]
        return function

    return register


def text_of(data):
    """As decoding leaves it."""
    return data.decode(errors="replace").replace("\0", "")


def json_of(data):
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise RaahError from None


def store(hits):
    assert "\\x00" not in repr(hits).replace("\\\\", ""), "a NUL is stored"
    STORE.add(hits)
