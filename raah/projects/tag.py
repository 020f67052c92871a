from django.conf import settings
from django.utils.html import escape

from raah.projects.models import Project


def script_tag(project: Project) -> str:
    """The tag as plain text, which a template escapes like any other."""
    source, domains = escape(f"{settings.RAAH_URL}/script.js"), escape(",".join(project.domains))
    return f'<script defer src="{source}" data-pid="{project.public_id}" data-domain="{domains}"></script>'
