import pytest

from tests.support.people import client_as


@pytest.fixture
def member(project, store):
    """The browser of an owner of `project`."""
    return client_as(project.team)
