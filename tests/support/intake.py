"""Sends reports through ingest's steps, with no store behind them."""

import io
import json
from typing import NamedTuple

from mmdb_writer import MMDBWriter
from netaddr import IPSet

from ingest.endpoint import ingest_app
from ingest.pipeline import LineReader, Site
from raah.projects.models import Project, Team
from tests.support.server import CHROME
from tests.support.traffic import line


class Answer(NamedTuple):
    status: int
    headers: dict
    body: dict | str | None


def post(payload, app=ingest_app, **environ):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    defaults = {
        "REQUEST_METHOD": "POST",
        "REMOTE_ADDR": "203.0.113.7",
        "HTTP_USER_AGENT": CHROME,
        "CONTENT_LENGTH": str(len(data)),
        "wsgi.input": io.BytesIO(data),
    }
    started = []
    content = b"".join(app(defaults | environ, lambda *args: started.extend(args)))
    body = json.loads(content) if content.startswith(b"{") else content.decode() or None
    return Answer(int(started[0][:3]), dict(started[1]), body)


def reader(**settings):
    project = Project(**{"pk": 1, "team": Team(), "domains": ["example.com"]} | settings)
    return LineReader(Site.of(project), b"secret")


def line_bytes(url="/", *events, **fields):
    """An event line as a file holds it, with no view unless one is given."""
    url = f"https://example.com{url}" if url.startswith("/") else url
    defaults = {"url": url, "ip": "203.0.113.7", "view": None, "seq": None}
    return json.dumps(line("10:00:00", url, *events, **defaults | fields)).encode()


def read(url="/", *events, settings=None, **fields):
    """The hit and the drops of one report, to a project on example.com with the given settings."""
    return reader(**settings or {}).read(line_bytes(url, *events, **fields))


def hit_of(url="/", *events, **fields):
    return read(url, *events, **fields)[0]


def event_of(event, **fields):
    (stored,) = hit_of("/", event, **fields).events
    return stored


def write_geoip(path, database_type, records):
    """Writes a GeoIP database that holds a record for each network."""
    writer = MMDBWriter(ip_version=6, ipv4_compatible=True, database_type=database_type)
    for network, record in records.items():
        writer.insert_network(IPSet([network]), record)
    writer.to_db_file(str(path))
    return path
