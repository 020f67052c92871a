"""Loopback servers for Raah to call: one for HTTP, and one for mail."""

import email
import email.policy
import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from aiosmtpd.controller import Controller

from tests.support.server import free_port


class Call(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes
    status: int
    at: float

    def json(self):
        return json.loads(self.body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, *_):
        """Raah hangs up on purpose."""


class Receiver:
    """Answers with `status`, `headers` and `body`, unless `routes` has a function for the path. Records each call."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.status, self.headers, self.body = 200, {}, b""
        self.routes, self.calls, self.closing = {}, [], threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body, status = self.rfile.read(int(self.headers.get("Content-Length", 0))), receiver.status
                headers = {name.lower(): value for name, value in self.headers.items()}
                receiver.calls.append(Call(self.command, self.path, headers, body, status, time.time()))
                if route := receiver.routes.get(self.path.partition("?")[0]):
                    route(self)
                else:
                    self.answer(status, receiver.headers, receiver.body)

            do_GET = do_HEAD = do_POST

            def answer(self, status, headers=None, body=b""):
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **(headers or {})}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                with suppress(OSError):
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = _Server((host, 0), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.port = self.server.server_port
        self.url = f"http{'s' * bool(tls)}://{host}:{self.port}/"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def hang(self, _handler):
        """A route that never answers."""
        self.closing.wait(120)

    def types(self):
        """Of the webhooks that it took."""
        return [call.json()["type"] for call in self.calls if call.status < 300]


@contextmanager
def mail_server():
    """Yields its port, and the list of messages that it has taken. It knows no user called nobody."""
    taken = []

    class Handler:
        async def handle_RCPT(self, server, session, envelope, address, options):
            if address.startswith("nobody@"):
                return "550 No such user"
            envelope.rcpt_tos.append(address)
            return "250 OK"

        async def handle_DATA(self, server, session, envelope):
            taken.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    controller = Controller(Handler(), "127.0.0.1", free_port(), server_hostname="localhost", ready_timeout=60)
    controller.start()
    try:
        yield controller.port, taken
    finally:
        controller.stop()
