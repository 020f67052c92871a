"""What an installation records about itself."""

import secrets

from django.db import models


def new_name() -> str:
    return secrets.token_hex(8)


class Installation(models.Model):
    """The one row that ties this database to its event store and to its keys in Redis."""

    name = models.CharField(max_length=16, default=new_name)  # prefixes its keys in Redis
    store = models.CharField(max_length=16, blank=True)  # the name that its event store carries
    # The generated secret key, for processes that have data folders of their own.
    secret = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return self.name


class Process(models.Model):
    """A server process that runs, or did until a moment ago."""

    name = models.CharField(max_length=16, primary_key=True)
    role = models.CharField(max_length=10)
    host = models.CharField(max_length=255)
    folder = models.CharField(max_length=16)  # the name of its data folder
    version = models.CharField(max_length=40)
    memory = models.BigIntegerField()  # resident bytes
    failing = models.JSONField(default=list)  # the names of its threads that fail
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.role} on {self.host}"


class Meter(models.Model):
    """A count that only rises, summed over all processes."""

    name = models.CharField(max_length=100, primary_key=True)
    value = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return self.name
