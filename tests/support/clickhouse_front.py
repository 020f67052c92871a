"""ClickHouse's HTTP interface in front of the embedded engine, as far as clickhouse-connect uses it. For tests only.

python -m tests.support.clickhouse_front FOLDER PORT
"""

import re
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import chdb
import lz4.frame

ENGINE = Path(__file__).resolve().parents[2] / "raah/store/engine.xml"
# A server's http_max_field_value_size, which the embedded engine does not have
LONGEST_FIELD = 128 << 10
TRANSPORT = re.compile(r"param_.*|query|query_id|database|wait_end_of_query|client_protocol_version|.*http_.*")
INSERT = re.compile(rb"(INSERT INTO [^\n]*?) FORMAT (\w+)\n?")

idle = defaultdict(list)


@contextmanager
def session(database, settings):
    key = (database, *sorted(settings.items()))
    try:
        engine = idle[key].pop()
    except IndexError:
        engine = chdb.connect(f"{sys.argv[1]}?config-file={ENGINE}")
        engine.query(f"USE `{database}`")
        for name, value in settings.items():
            engine.query(f"SET {name} = '{value}'")
    try:
        yield engine
    finally:
        idle[key].append(engine)


def withhold_answer():
    """A test makes the file `hold`. The next insert of actions is stored, and not answered until the test removes `held`."""
    hold, held = Path("hold"), Path("held")
    with suppress(FileNotFoundError):
        hold.rename(held)
        while held.exists():
            time.sleep(0.02)


def run(fields, body):
    """Returns the answer's format and content."""
    if too_long := [name for name, value in fields.items() if len(value) > LONGEST_FIELD]:
        raise RuntimeError(f"Code: 1000. Field value too long: {too_long[0]}")
    database = fields.get("database", "default")
    settings = {name: value for name, value in fields.items() if not TRANSPORT.fullmatch(name)}
    text = b"\n".join(filter(None, [fields.get("query", "").strip().encode(), body]))
    if insert := INSERT.match(text):
        clause = ", ".join(f"{name} = '{value}'" for name, value in settings.items())
        with tempfile.NamedTemporaryFile() as data, session(database, {}) as engine:
            data.write(text[insert.end() :])
            data.flush()
            engine.query(
                f"{insert[1].decode()} FROM INFILE '{data.name}' SETTINGS {clause} FORMAT {insert[2].decode()}"
            )
        if re.match(rb"INSERT INTO `?actions\b", text):
            withhold_answer()
        return "", b""
    parameters = {name[6:]: value for name, value in fields.items() if name.startswith("param_")}
    named = re.search(rb"\bFORMAT (\w+)\s*$", text)
    with session(database, settings) as engine:
        content = engine.query(text.decode(), "TabSeparated", params=parameters).bytes()
    return named[1].decode() if named else "TabSeparated" * bool(content), content


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.answer(200, b"Ok.\n")

    def do_POST(self):
        fields, body = dict(parse_qsl(urlsplit(self.path).query)), self.body()
        if boundary := self.headers.get_boundary():
            for part in body.split(f"--{boundary}".encode())[1:-1]:
                head, value = part.split(b"\r\n\r\n", 1)
                fields[re.search(rb'name="(.*?)"', head)[1].decode()] = value.removesuffix(b"\r\n").decode()
            body = b""
        try:
            fmt, content = run(fields, body)
        except Exception as error:
            code = re.search(r"Code: (\d+)", str(error))
            self.answer(500, str(error).encode(), {"X-ClickHouse-Exception-Code": code[1] if code else "0"})
        else:
            self.answer(200, content, {"X-ClickHouse-Format": fmt} if fmt else {})

    def body(self):
        if self.headers["Transfer-Encoding"] == "chunked":
            chunks = []
            while size := int(self.rfile.readline(), 16):
                chunks.append(self.rfile.read(size + 2)[:-2])
            self.rfile.readline()
            body = b"".join(chunks)
        else:
            length = int(self.headers.get("Content-Length", 0))
            if len(body := self.rfile.read(length)) < length:
                raise ConnectionError("The client left in the middle of its request.")
        if self.headers["Content-Encoding"] != "lz4":
            return body
        frames = []
        while body:
            frame, used = lz4.frame.decompress(body, return_bytes_read=True)
            frames.append(frame)
            body = body[used:]
        return b"".join(frames)

    def answer(self, status, content, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    with session("default", {}):
        ThreadingHTTPServer.request_queue_size = 128
        server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler)
    server.serve_forever()
