"""The cache that counts sign-in attempts."""

from django.db import connection
from django.utils import timezone
from django.utils.crypto import salted_hmac


def hidden_key(key: str, prefix: str, version: int) -> str:
    """Attempts are counted by network address and by e-mail address, and neither may be written."""
    return salted_hmac(__name__, f"{prefix}:{version}:{key}", algorithm="sha256").hexdigest()


def forget_expired() -> None:
    """Django would keep an expired entry until its key is read again."""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM raah_cache WHERE expires < %s", [now])
