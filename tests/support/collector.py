"""Stands in for Raah's server where a test is about what the beacon sends."""

import json

from tests.support.browser import Reply, Site
from tests.support.server import ROOT, eventually

SCRIPT = ROOT / "raah/built/root/script.js"
CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "Retry-After"}


class Collector(Site):
    """`attempts` holds every body that came, and `bodies` those answered 202. `replies` are given first, in turn."""

    def __init__(self):
        super().__init__()
        self.attempts, self.bodies, self.replies = [], [], []
        self.add("/script.js", SCRIPT.read_bytes())
        self.add("/api/v1/ingest", self.ingest)

    def ingest(self, request):
        body = json.loads(request.body)
        reply = self.replies.pop(0) if self.replies else Reply("{}", 202)
        reply.headers |= CORS
        self.attempts.append(body)
        if reply.status == 202:
            self.bodies.append(body)
        return reply

    def tag(self, attributes="", domain="example.com", host="raah.test"):
        src = self.url("/script.js", host)
        return f'<script defer src="{src}" data-pid="proj_test" data-domain="{domain}" {attributes}></script>'

    def events(self, type, **wanted):
        """Each event of a type that has the wanted fields. Its request's fields are under `body`."""
        found = [event | {"body": body} for body in list(self.bodies) for event in body["events"]]
        return [event for event in found if (wanted | {"type": type}).items() <= event.items()]

    def wait(self, type, at_least=1, **wanted):
        eventually(lambda: len(self.events(type, **wanted)) >= at_least)
        return self.events(type, **wanted)

    def pages(self):
        """The path, and what follows it, of each page view."""
        return ["/" + event["body"]["url"].split("/", 3)[3] for event in self.events("pageview")]
