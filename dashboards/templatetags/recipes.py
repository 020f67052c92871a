from typing import Any

from django import template
from django.conf import settings

from dashboards.recipes import FRAMEWORKS, OTHERS, PROXIES, RECIPES
from raah.projects.models import Project

register = template.Library()


@register.inclusion_tag("recipes/recipes.html", takes_context=True)
def install_recipes(context: template.Context, project: Project) -> dict[str, Any]:
    """A card of recipes with the project's own values. The URL's `recipe` says which one is open."""
    chosen = RECIPES.get(context["request"].GET.get("recipe"), FRAMEWORKS[0])
    return {
        "groups": {"Frameworks": FRAMEWORKS, "Your own domain": PROXIES, "More": OTHERS},
        "chosen": chosen,
        "is_proxy": chosen in PROXIES,
        "files": chosen.files(settings.RAAH_URL, project.public_id, ",".join(project.domains)),
    }
