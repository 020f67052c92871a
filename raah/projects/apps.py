from importlib import import_module

from django.apps import AppConfig


class ProjectsConfig(AppConfig):
    name = "raah.projects"

    def ready(self) -> None:
        # This module and REST framework's views import each other, which works only in this order.
        import_module("raah.projects.api")
