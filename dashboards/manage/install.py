"""The tag, and the check that follows its first events."""

from hashlib import sha256

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboards.manage.diagnosis import address_fault, diagnose
from dashboards.manage.sections import render_section
from raah.projects.access import ProjectRequest, Role, project_view
from raah.projects.cleaning import clean_domains
from raah.projects.models import Project
from raah.projects.tag import script_tag


@project_view(Role.VIEWER)
def install(request: ProjectRequest, project: Project) -> HttpResponse:
    context = {"tag": script_tag(project), "address_fault": address_fault(), "public_url": settings.RAAH_URL}
    return render_section(request, project, "install", **context, **_findings(project))


@project_view(Role.VIEWER)
def check(request: ProjectRequest, project: Project) -> HttpResponse:
    findings = _findings(project)
    if request.GET.get("seen") == findings["seen"]:
        return HttpResponse(status=204)  # so the page keeps its focus, and a screen reader stays silent
    return render(request, "manage/install_check.html", {"project": project, **findings})


@project_view(Role.EDITOR)
@require_POST
def add_domain(request: ProjectRequest, project: Project) -> HttpResponse:
    try:
        project.domains = clean_domains([*project.domains, request.POST.get("domain", "")])
    except ValidationError as error:
        messages.error(request, error.messages[0])
    else:
        project.save(update_fields=["domains"])
        messages.success(request, "Added. The tag names the domains too, so copy it again.")
    return redirect("project_install", project.public_id)


def _findings(project: Project) -> dict[str, object]:
    found = diagnose(project)
    return {"found": found, "seen": sha256(repr(found).encode()).hexdigest()[:16]}
