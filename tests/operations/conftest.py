import pytest

from raah.jobs import runner
from tests.support.services import Services


@pytest.fixture(scope="session")
def services():
    with Services() as running:
        yield running


@pytest.fixture
def finish(store):
    """Runs a job in this process, and returns its result."""

    def run(job):
        runner.run_waiting()
        job.refresh_from_db()
        assert (job.state, job.error) == ("done", "")
        return job.result

    return run
