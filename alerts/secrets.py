"""Editing a row whose secrets are not shown again."""

from collections.abc import Container

from django.core.exceptions import ValidationError
from django.db.models import Model

from alerts.addresses import host_only, same_origin, without_password
from alerts.models import Channel, Monitor


def keep_secrets(old: Model, new: Model, given: Container[str]) -> None:
    """An address that comes back as it was shown is unchanged. A stored secret never follows it to another host."""
    if not (isinstance(old, Channel | Monitor) and isinstance(new, Channel | Monitor)):
        return
    if new.kind != old.kind:
        raise ValidationError({"kind": "This cannot be changed. Make a new one instead."})
    if new.url == (host_only if isinstance(old, Channel) else without_password)(old.url):
        new.url = old.url
    elif ":…@" in new.url:
        raise ValidationError({"url": "The address has changed, so give its password again."})
    for name in ("token",) if isinstance(old, Channel) else ("headers", "body"):
        if getattr(old, name) and name not in given and not same_origin(old.url, new.url):
            raise ValidationError({name: "The address has another host now, so give this again."})
