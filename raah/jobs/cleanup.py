"""Deleting a project."""

from django.db import transaction

from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.projects.models import Project
from raah.store.deletion import delete_project_rows


def delete_project(project: Project) -> Job:
    """Removes the project at once, and its events in the background."""
    with transaction.atomic():
        job = Job.objects.create(kind="delete_project", folder="", arguments={"project": project.pk})
        project.delete()
    return job


@handles("delete_project")
def delete_events(job: Job) -> None:
    delete_project_rows(job.arguments["project"])
