from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from dashboards.icons import ICONS
from dashboards.navigation import carried, page_url, sidebar
from raah.projects.access import Role, projects_of, teams_of

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>', ICONS[name])


@register.simple_tag(takes_context=True)
def link(context: template.Context, url_name: str, *arguments: Any, **query: Any) -> str:
    """Like `url`, for another page of this project. It keeps the dates and filters."""
    return reverse(url_name, args=[context["project"].public_id, *arguments], query=carried(context["request"]) | query)


@register.inclusion_tag("parts/copyable.html")
def copyable(text: str) -> dict[str, str]:
    return {"text": text}


@register.inclusion_tag("parts/navigation.html", takes_context=True)
def project_navigation(context: template.Context) -> dict[str, Any]:
    return {"project": context["project"], "groups": sidebar(context["request"], context["project"])}


@register.inclusion_tag("parts/project_switcher.html", takes_context=True)
def project_switcher(context: template.Context) -> dict[str, Any]:
    request, project = context["request"], context["project"]
    if request.access.is_shared:
        return {"project": project, "shared": True}
    # One address is built and the id swapped in, since an agency has hundreds of sites.
    home = page_url("overview", project, request.access) or ""
    choices = [
        (name, home.replace(project.public_id, public_id), public_id == project.public_id)
        for name, public_id in projects_of(request.user).values_list("name", "public_id")
    ]
    can_add = request.user.is_admin or teams_of(request.user, Role.EDITOR).exists()
    return {"project": project, "choices": choices, "can_add": can_add}
