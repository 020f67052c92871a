from raah.celery import every
from raah.jobs import cleanup, runner  # noqa: F401
from raah.jobs.models import Job
from raah.projects.models import Project
from raah.store.deletion import delete_project_rows, stored_projects


@every(0.5)
def run_jobs() -> None:
    runner.run_waiting()


@every(3600)
def delete_leftovers() -> None:
    """Events that were still in the buffer when their project was deleted are stored after that deletion."""
    stored = stored_projects()
    living = set(Project.objects.values_list("pk", flat=True))
    deleted = Job.objects.filter(kind="delete_project").values_list("arguments__project", flat=True)
    for project in (stored & set(deleted)) - living:
        delete_project_rows(project)
