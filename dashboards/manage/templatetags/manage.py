from typing import Any

from django import template

from dashboards.manage.sections import tabs
from raah.hosts import display_host
from raah.projects.people import Place

register = template.Library()
register.filter(display_host)


@register.inclusion_tag("manage/tabs.html", takes_context=True)
def section_tabs(context: template.Context, place: Place) -> dict[str, Any]:
    return {"links": tabs(context["request"], place)}
