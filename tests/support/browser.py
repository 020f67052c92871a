"""A real Chromium that passes for a visitor's, and a small site for it to visit."""

import mimetypes
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.server import CHROME

LOOPBACK_HOSTS = ["*.test", "example.com", "*.example.com", "example.net", "*.example.net"]


def chromium_flags(hosts=()):
    """Made-up hosts, and `hosts`, lead to loopback. No other name resolves."""
    rules = [f"MAP {host} 127.0.0.1" for host in [*LOOPBACK_HOSTS, *hosts]]
    rules += ["MAP * ~NOTFOUND", "EXCLUDE localhost", "EXCLUDE 127.0.0.1"]
    return [
        # A context's own user agent is missing from requests that are sent while a page unloads.
        f"--user-agent={CHROME}",
        f"--host-resolver-rules={','.join(rules)}",
        "--no-proxy-server",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]


def launch(playwright, *, hosts=(), webdriver=False):
    hide_automation = [] if webdriver else ["--disable-blink-features=AutomationControlled"]
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=chromium_flags(hosts) + hide_automation
    )


@dataclass
class Request:
    method: str
    path: str
    query: str
    headers: Message
    body: bytes


@dataclass
class Reply:
    """`body` is text, bytes or an iterator of bytes. Status 0 hangs up without an answer."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


class Site:
    """One port that answers for every host. `requests` holds what it was asked.

    site.add("/", "<h1>Hello</h1>")
    site.add("/api/cart", "{}", status=500, delay=0.3)
    site.add("/echo", lambda request: Reply(request.body))
    page.goto(site.url("/"))
    """

    def __init__(self):
        self.routes = {}
        self.requests = []
        self.closed = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def url(self, path="/", host="example.com"):
        return f"http://{host}:{self.port}{path}"

    def add(self, path, body="", **reply):
        """The content type follows the path's extension, or is HTML. The path `*` answers for all others."""
        self.routes[path] = body if callable(body) else lambda request: Reply(body, **reply)

    def add_folder(self, folder):
        for file in Path(folder).rglob("*"):
            if file.is_file():
                self.add(f"/{file.relative_to(folder)}".removesuffix("index.html"), file.read_bytes())

    def answer(self, request):
        self.requests.append(request)
        route = self.routes.get(request.path) or self.routes.get("*")
        return route(request) if route else Reply("Not found", 404)

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.site.answer(Request(self.command, url.path, url.query, self.headers, body))
        self.server.site.closed.wait(reply.delay)
        if not reply.status:
            return
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": mimetypes.guess_type(url.path)[0] or "text/html; charset=utf-8"}
        if isinstance(content, bytes):
            headers["Content-Length"], content = len(content), [content]
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in content:
                self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = respond

    def log_message(self, *args):
        pass
