"""The day's keys in Redis, so that all web processes give a visitor the same id."""

import errno
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from redis import RedisError

from ingest.keys import KEY_BYTES, FileKeyStore
from raah import redis_server


class RedisKeyStore:
    """`files` may hold keys from before the move to Redis: today's is carried over, and each is destroyed in time."""

    def __init__(self, files: FileKeyStore) -> None:
        self._files = files

    def secret(self, expires: int) -> bytes:
        offered = self._files.secret(expires) if self._files.has(expires) else secrets.token_bytes(KEY_BYTES)
        with _as_os_error():
            steps = redis_server.client().pipeline()
            steps.hsetnx(_key("keys"), str(expires), offered)
            steps.hget(_key("keys"), str(expires))
            # A key that another machine's clock has already ended is empty, and must not hash anything.
            return cast(bytes, steps.execute()[-1]) or secrets.token_bytes(KEY_BYTES)

    def destroy(self, now: int) -> None:
        self._files.destroy(now)
        with _as_os_error():
            client = redis_server.client()
            # An overdue key is emptied first. Its name stays as a reminder, until Redis has begun to rewrite its files.
            if overdue := [name for name in cast(list[bytes], client.hkeys(_key("keys"))) if int(name) <= now]:
                client.hset(_key("keys"), mapping=dict.fromkeys(overdue, b""))
                if redis_server.rewrite_files():
                    client.hdel(_key("keys"), *overdue)


def _key(name: str) -> str:
    return f"{redis_server.prefix()}{name}"


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        raise OSError(errno.EIO, "Redis cannot be used") from error
