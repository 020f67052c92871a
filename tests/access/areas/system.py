from raah.operations import outbox
from tests.access import Expect
from tests.access.world import markup


def expectations(world):
    jobs = world.project.jobs
    export = jobs.create(kind="export", state="done", arguments={"format": "csv"}, result={"rows": 1, "bytes": 22})
    with outbox.writing(export):
        jobs.create(kind="purge", state="failed", error=markup("failure"))
    erasure = {"first": "2026-01-01", "last": "2099-01-01", "dimension0": "page", "operator0": "is_not"}
    return [
        Expect("system", "admin"),
        Expect("project_data", "owner"),
        Expect("project_data_jobs", "owner"),
        Expect("project_retention", "owner", query={"days": 3}),
        Expect("project_erase", "owner", query=erasure | {"value0": markup("page")}),
        Expect("project_export", "owner", job_id=export.pk),
    ]
