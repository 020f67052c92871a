"""A project's export, retention and erasing. Whatever deletes is shown by a GET, and done by a POST to the same URL."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dashboards.system.forms import ErasureForm, ExportForm, RetentionForm
from raah.errors import RaahError
from raah.jobs.models import Job
from raah.operations import erasure, outbox, retention
from raah.projects.access import ProjectRequest, Role, project_view
from raah.projects.models import Project
from raah.stats.phrases import filter_phrases

_TITLES = {"export": "Export", "purge": "Retention", "erase": "Erasure"}
_UNFINISHED = (Job.State.WAITING, Job.State.RUNNING)


@project_view(Role.OWNER)
def overview(request: ProjectRequest, project: Project) -> HttpResponse:
    form = ExportForm(request.POST or None)
    if form.is_valid():
        if not project.jobs.filter(kind="export", state__in=_UNFINISHED, arguments=form.cleaned_data).exists():
            project.jobs.create(kind="export", arguments=form.cleaned_data)
        return redirect("project_data", project.public_id)
    return _page(request, project, export=form)


@project_view(Role.OWNER)
def jobs(request: ProjectRequest, project: Project) -> HttpResponse:
    return render(request, "system/jobs.html", _jobs(project))


@project_view(Role.OWNER)
def change_retention(request: ProjectRequest, project: Project) -> HttpResponse:
    form = RetentionForm(request.GET)
    if not form.is_valid():
        return _page(request, project, retention=form)
    days = form.cleaned_data["days"]
    if request.method == "POST":
        retention.change(project, days)
        messages.success(request, f"Raw events are kept {f'for {days:,} days' if days else 'for good'}.")
        return redirect("project_data", project.public_id)
    preview = retention.preview(project, days) if days else None
    return render(request, "system/retention.html", {"project": project, "days": days, "preview": preview})


@project_view(Role.OWNER)
def erase(request: ProjectRequest, project: Project) -> HttpResponse:
    form = ErasureForm(request.GET)
    try:
        if form.is_valid() and "edit" not in request.GET:
            if request.method == "POST":
                erasure.request(project, form.erasure())
                return redirect("project_data", project.public_id)
            context = {
                "project": project,
                "form": form,
                "preview": erasure.preview(project, form.erasure()),
                "conditions": [filter_phrases(one)[:2] for one in form.filters()],
            }
            return render(request, "system/erase.html", context)
    except RaahError as error:
        form.add_error(None, str(error))
    return _page(request, project, erasure=form)


@project_view(Role.OWNER)
def download(request: ProjectRequest, project: Project, job_id: int) -> FileResponse:
    job = get_object_or_404(project.jobs, pk=job_id, kind="export", state=Job.State.DONE)
    name = f"raah-{project.public_id}-{job.created_at:%Y-%m-%d}-{job.arguments['format']}.zip"
    try:
        response = FileResponse(outbox.path_of(job).open("rb"), as_attachment=True, filename=name)
    except FileNotFoundError:
        raise Http404 from None
    response.block_size = 1 << 18
    return response


def _page(request: ProjectRequest, project: Project, **bound: object) -> HttpResponse:
    forms = {
        "export": ExportForm(),
        "retention": RetentionForm(initial={"days": project.retention_days}),
        "erasure": ErasureForm(),
    }
    return render(request, "system/data.html", forms | bound | _jobs(project))


def _jobs(project: Project) -> dict[str, object]:
    latest = list(project.jobs.filter(kind__in=_TITLES).order_by("-pk")[:6])
    return {
        "project": project,
        "jobs": [(job, _TITLES[job.kind], job.kind == "export" and outbox.path_of(job).exists()) for job in latest],
        "busy": any(not job.over for job in latest),
    }
