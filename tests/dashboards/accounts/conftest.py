import pytest


@pytest.fixture(autouse=True)
def _reports(store):
    """These pages lead on to ones that show figures."""
