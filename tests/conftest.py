import itertools

import pytest
from hypothesis import settings

from raah.projects.models import Project, Team
from raah.store import schema

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The event store outlives a test's transaction, so no two tests may share a project's key.
_project_keys = itertools.count(1000, 100)


@pytest.fixture
def team(db):
    return Team.objects.create(name="Acme")


@pytest.fixture
def make_project(team):
    def make(**fields):
        defaults = {"team": team, "name": "Example", "domains": ["example.com"]}
        return Project.objects.create(pk=next(_project_keys), **defaults | fields)

    return make


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture(scope="session")
def store():
    """The embedded ClickHouse, open in this process."""
    schema.migrate()
