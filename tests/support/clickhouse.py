"""Databases on the ClickHouse server that RAAH_TEST_CLICKHOUSE_URL names, or on the tests' HTTP front."""

import atexit
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

import httpx


def create_database(server, name):
    """Returns its URL."""
    _command(server, f"CREATE DATABASE IF NOT EXISTS {name}").raise_for_status()
    return urlsplit(server)._replace(path=f"/{name}").geturl()


def scratch_database(server):
    """The URL of a new database, which is dropped when this process ends."""
    name = f"raah_test_{secrets.token_hex(6)}"

    @atexit.register
    def drop():
        with suppress(httpx.TransportError):
            _command(server, f"DROP DATABASE IF EXISTS {name} SYNC")

    return create_database(server, name)


def _command(server, sql):
    address = urlsplit(server)._replace(path="/", query="").geturl()
    return httpx.post(address, content=sql, trust_env=False, timeout=60)
