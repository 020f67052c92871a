"""The way to Redis. Every key starts with the installation's name, so several installations can share a server."""

import logging
from functools import cache
from typing import Any, cast

from django.conf import settings
from redis import Redis, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.retry import Retry

from raah import installation
from raah.errors import RaahError

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 3
OLDEST_VERSION = 7


@cache
def client() -> Redis:
    try:
        # A command that timed out may have run, so sending it again could store an event twice.
        return Redis.from_url(
            settings.RAAH_REDIS_URL,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
    except ValueError as error:
        raise RaahError("RAAH_REDIS_URL has a port or an option that cannot be read.") from error


@cache
def prefix() -> str:
    return f"raah:{installation.record().name}:"


def info(section: str = "default") -> dict[str, Any]:
    return client().info(section)


def check() -> None:
    """Refuses a server that cannot be reached, or that would lose events."""
    try:
        facts = info()
    except RedisError as error:
        raise RaahError(f"The Redis of RAAH_REDIS_URL cannot be used: {error}") from error
    if int(str(facts["redis_version"]).split(".")[0]) < OLDEST_VERSION:
        raise RaahError(f"Raah needs Redis {OLDEST_VERSION} or later, and this is {facts['redis_version']}.")
    if facts.get("cluster_enabled"):
        raise RaahError("RAAH_REDIS_URL names a Redis Cluster. Raah needs a single primary.")
    if facts.get("maxmemory") and (policy := facts.get("maxmemory_policy", "noeviction")) != "noeviction":
        raise RaahError(f"Redis would evict accepted events: its maxmemory-policy is {policy}. Set it to noeviction.")
    if not facts.get("aof_enabled"):
        log.warning("Redis has appendonly off, so a crash of Redis loses the events that it holds.")


def rewrite_files() -> bool:
    """Has Redis write its log and snapshot anew, without what was deleted. False if it is too busy to begin."""
    facts = info("persistence")
    if facts.get("aof_rewrite_in_progress") or facts.get("rdb_bgsave_in_progress"):
        return False
    try:
        if facts.get("aof_enabled"):
            client().bgrewriteaof()
        if cast(dict[str, str], client().config_get("save")).get("save"):
            client().bgsave(schedule=True)
    except ResponseError as error:
        if "in progress" in str(error):
            return False
        log.warning("Redis keeps a past day's key in its files until it next rewrites them: %s", error)
    return True


def forget_installation() -> None:
    for key in client().scan_iter(f"{prefix()}*"):
        client().delete(key)
    rewrite_files()
    prefix.cache_clear()
