"""A project's page for uploading exports, following their import, and undoing it."""

from pathlib import Path
from typing import NamedTuple, cast

from django import forms
from django.contrib import messages
from django.core.files.move import file_move_safe
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from rest_framework.generics import get_object_or_404

from ingest.imports.formats import recognise
from ingest.imports.loading import enqueue
from ingest.imports.models import Import, Kind
from ingest.imports.report import Report
from ingest.imports.spool import Spool
from ingest.imports.undoing import request_undo
from raah.errors import RaahError
from raah.jobs.models import Job
from raah.projects.access import ProjectRequest, Role, project_view
from raah.projects.models import Project

MAX_UPLOAD_GB = 2


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Export",
        widget=forms.FileInput({"accept": ".zip,.csv,.gz"}),
        help_text=f"A zip, a CSV file or a gzipped one, of up to {MAX_UPLOAD_GB} GB.",
    )


class Listed(NamedTuple):
    record: Import
    report: Report
    job: Job | None  # that is importing or undoing it


# The check of the token would read the whole body, so it waits until the size is known to be allowed.
@csrf_exempt
@project_view(Role.EDITOR)
def imports(request: ProjectRequest, project: Project) -> HttpResponse:
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > MAX_UPLOAD_GB << 30:
        messages.error(request, f"The file is over {MAX_UPLOAD_GB} GB. Gzip it, or use “raah import” on the server.")
        return redirect(request.path)
    request.upload_handlers = [TemporaryFileUploadHandler(request)]
    return _page(request, project)


@csrf_protect
def _page(request: ProjectRequest, project: Project) -> HttpResponse:
    records = Import.objects.filter(origin__project=project).select_related("origin").order_by("-pk")
    jobs = project.jobs.filter(kind__in=["import", "undo_import"]).order_by("pk")
    busy = {job.arguments["origin"]: job for job in jobs.filter(state__in=[Job.State.WAITING, Job.State.RUNNING])}
    if "undo" in request.POST:
        request_undo(get_object_or_404(records, pk=request.POST["undo"]))
        return redirect(request.path)
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            _accept(project, form.cleaned_data["file"])
            return redirect(request.path)
        except RaahError as error:
            form.add_error("file", str(error))
    context = {
        "project": project,
        "form": form,
        "imports": [Listed(record, Report.of(record.report), busy.get(record.origin_id)) for record in records],
        "is_busy": bool(busy) and not form.is_bound,
        "latest": jobs.last(),
    }
    return render(request, "imports/imports.html", context)


def _accept(project: Project, file: TemporaryUploadedFile) -> None:
    name, spool = cast(str, file.name), Spool()
    kind = recognise(Path(file.temporary_file_path()), name).kind
    if kind == Kind.LINES:
        raise RaahError(f"{name} holds event lines, which have visitors' addresses. Use “raah import” on the server.")
    file_move_safe(file.temporary_file_path(), str(spool.upload))
    enqueue(project, Import(name=name, kind=kind), spool, uploaded=True)
