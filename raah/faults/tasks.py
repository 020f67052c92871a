from raah.celery import every
from raah.faults import groups, maps
from raah.faults.models import SourceMap
from raah.projects.models import Project
from raah.store.models import StoredDay
from raah.store.tables import ERRORS


@every(300)
def refresh_error_groups() -> None:
    """Pages and alerts refresh for themselves. This records the history of a project that nobody looks at."""
    for project in Project.objects.filter(pk__in=StoredDay.objects.filter(table=ERRORS.name).values("project")):
        groups.refresh(project)
        groups.forget_surplus(project)


@every(3600)
def forget_old_source_maps() -> None:
    for project in Project.objects.filter(pk__in=SourceMap.objects.values("project")):
        maps.forget_old(project)
