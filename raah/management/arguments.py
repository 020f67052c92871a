"""What several commands take."""

import sys
from typing import Any

from raah.errors import RaahError
from raah.jobs.following import follow
from raah.jobs.models import Job
from raah.projects.models import Project


def find_project(public_id: str) -> Project:
    project = Project.objects.filter(public_id=public_id).first()
    if project is None:
        raise RaahError(f"There is no project {public_id}. `raah project list` shows them all.")
    return project


def ask_holder(
    project: Project | None, kind: str, arguments: dict[str, Any] | None = None, title: str = "Counting"
) -> dict[str, Any]:
    """Has a question answered by whichever process holds the store, and leaves no record of it."""
    job = Job.objects.create(project=project, kind=kind, arguments=arguments or {})
    try:
        return dict(follow(job, title).result)
    finally:
        job.delete()


def confirm(question: str) -> None:
    if not sys.stdin.isatty():
        raise RaahError("Nothing was changed. Add --yes to go ahead.")
    if input(f"{question} [y/N] ").strip().lower() not in ("y", "yes"):
        raise RaahError("Nothing was changed.")
