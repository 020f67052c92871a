from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Max, Sum
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render

from raah.faults import maps
from raah.projects.access import ProjectRequest, Role, project_view
from raah.projects.models import Project

SHOWN_RELEASES = 100


@project_view(Role.VIEWER)
def source_maps(request: ProjectRequest, project: Project) -> HttpResponse:
    stored = project.source_maps.defer("content")
    # PostgreSQL refuses a NUL, which no release has.
    chosen = (request.POST or request.GET).get("release", "").replace("\0", "")
    if request.method == "POST":
        if not request.access.can_edit:
            raise PermissionDenied(f"This needs the editor role in {project.name}.")
        stored.filter(release=chosen).delete()
        messages.success(request, f"Deleted the source maps of release {chosen}.")
        return HttpResponseRedirect(request.path)
    releases = stored.values("release").annotate(files=Count("pk"), bytes=Sum("size"), latest=Max("uploaded_at"))
    command = (
        f"export RAAH_URL={settings.RAAH_URL} RAAH_API_KEY=raah_…\n"
        f"raah sourcemaps upload dist --project {project.public_id} --release 1.4.2"
    )
    context = {
        "project": project,
        "releases": releases.order_by("-latest")[:SHOWN_RELEASES],
        "chosen": chosen,
        "files": stored.filter(release=chosen).order_by("file"),
        "command": command,
        "keep_releases": maps.KEEP_RELEASES,
        "keep_days": maps.KEEP_FOR.days,
    }
    return render(request, "errors/source_maps.html", context)
