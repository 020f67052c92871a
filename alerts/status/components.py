from collections.abc import Mapping

from alerts.models import Component, StatusPage, Watch

MOST_COMPONENTS = 200


def set_components(page: StatusPage, labels: Mapping[Watch, str]) -> None:
    """In the given order. One that stays keeps its id, which notices and readers of the JSON hold."""
    present = {component.watch: component for component in page.components.select_related("monitor", "rule")}
    for position, (watch, label) in enumerate(labels.items()):
        component = present.pop(watch, None) or Component(page=page, **{str(watch._meta.model_name): watch})
        component.position, component.label = position, label
        component.save()
    page.components.filter(pk__in=[component.pk for component in present.values()]).delete()
