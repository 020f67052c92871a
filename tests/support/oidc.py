"""A small OpenID Connect provider on loopback. It signs in whoever `claims` describes, with no questions."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "raah", "provider-secret"
KEY = rsa.generate_private_key(65537, 2048)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, issuer = urlsplit(self.path), self.server.issuer
        if url.path == "/.well-known/openid-configuration":
            names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
            self.answer(200, {"issuer": issuer} | {name: f"{issuer}/{name}" for name in names})
        elif url.path == "/authorization_endpoint":
            asked, code = dict(parse_qsl(url.query)), secrets.token_hex(8)
            self.server.codes[code] = asked
            self.answer(
                302, {}, Location=f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            )
        elif url.path == "/userinfo_endpoint":
            self.answer(200, self.server.claims)
        else:
            self.answer(200, {"keys": [jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), True) | {"kid": "1"}]})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = self.server.codes.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        given = (form["client_secret"], form["redirect_uri"], challenge.rstrip("="))
        if given != (CLIENT_SECRET, asked.get("redirect_uri"), asked.get("code_challenge")):
            self.answer(400, {"error": "invalid_grant"})
            return
        claims = {"iss": self.server.issuer, "aud": CLIENT_ID, "iat": int(time.time()), "exp": int(time.time()) + 60}
        claims |= {"nonce": asked["nonce"]} if "nonce" in asked else {}
        token = jwt.encode(claims | self.server.claims, KEY, "RS256", {"kid": "1"})
        self.answer(200, {"access_token": "access", "token_type": "Bearer", "id_token": token})

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@contextmanager
def oidc_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.issuer, server.codes, server.claims = f"http://127.0.0.1:{server.server_port}", {}, {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
