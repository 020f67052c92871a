"""One project with traffic of every kind, in which every text that anyone can choose is markup."""

from datetime import UTC, datetime, timedelta
from urllib.parse import quote, urlencode

from raah.projects.models import Role
from tests.support import traffic
from tests.support.people import make_user
from tests.support.server import midday_zone

MARK = "x-mark"
# Only a stack trace holds this, which a share link must never show.
STACK_ONLY = "frameOnlyInTheStack"
UTM = ("utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content")


def markup(field):
    """Unescaped, it makes an element or an attribute called MARK, from inside text or either kind of quotes."""
    return f"'\" {MARK} ><{MARK}>{field};"


def every_event():
    script = f"https://cdn.example.net/{quote(markup('script'))}.js"
    stack = (
        f"TypeError: {markup('message')}\n"
        f"    at {markup('function')} (https://example.com/<{MARK}>file;.js:1:2)\n"
        f"    at outer (https://example.com/app.js:3:4)\n    at {STACK_ONLY} (https://example.com/app.js:5:6)\n"
        f"</script></textarea></pre>{markup('stack')}"
    )
    phases = {"dns": 5, "tcp": 10, "tls": 20, "ttfb": 200, "download": 30}
    return [
        traffic.PAGEVIEW,
        traffic.custom(markup("event"), **{markup("property"): markup("value")})
        | {"revenue": {"amount": 9.5, "currency": "EUR"}},
        {"type": "engagement", "ms": 4000, "scroll": 60},
        *(traffic.vital(name, 5000, target=markup("target"), parts={markup("part"): 1}) for name in ("LCP", "INP")),
        traffic.vital("CLS", 0.3, target=markup("target")),
        traffic.vital("FCP", 900),
        traffic.vital("TTFB", 200),
        traffic.request(f"https://example.com/{quote(markup('document'))}", 300, "document", status=200, **phases),
        traffic.request(
            f"https://api.example.com/{quote(markup('endpoint'))}",
            900,
            method=markup("method"),
            operation=markup("operation"),
            status=500,
            **phases,
        ),
        traffic.request(script, 400, "script", bytes=20_000),
        {"type": "blocking", "url": script, "ms": 120},
        traffic.error(markup("message"), name=markup("error"), stack=stack),
    ]


class World:
    def __init__(self, make_project):
        self.project = make_project(name=markup("project"), timezone=midday_zone())
        self.team = self.project.team
        self.team.name = markup("team")
        self.team.save()
        self.owner = make_user(self.team, Role.OWNER)
        self.share_link = self.project.share_links.create(name=markup("link"))
        traffic.load(self.project, self._lines())

    def _lines(self):
        now = datetime.now(UTC)
        fields = {name: markup(name) for name in ("release", "route", "language")}
        fields |= {"referrer": f"https://example.net/{quote(markup('referrer'))}", "hash": True}
        page = f"/{quote(markup('page'))}"
        tagged = f"{page}?{urlencode({name: markup(name) for name in UTM})}"
        referred = f"{page}?{urlencode({'ref': markup('ref')})}#/{quote(markup('hash'))}"
        return [
            traffic.line(start + timedelta(seconds=10 * step), path, *every_event(), who=who, **fields)
            | {"view": f"<{MARK}>{who}-{start.day}-{step}"}
            for start in (now - timedelta(days=1), now - timedelta(minutes=1))
            for who, paths in enumerate([(tagged, "/pricing"), (referred, page), (page,)])
            for step, path in enumerate(paths)
        ]
