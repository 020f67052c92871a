from django.apps import AppConfig

from raah.addresses import proxies


class IntakeConfig(AppConfig):
    name = "raah.intake"

    def ready(self) -> None:
        proxies()  # a bad setting stops the start, and not each request
