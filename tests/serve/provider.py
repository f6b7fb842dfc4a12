"""A small OpenID Connect provider. Posting claims to its sign-in page signs in with them."""

import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT, SECRET = "rules", "client-secret"


def new_key():
    return rsa.generate_private_key(65_537, 2_048)


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.signing_key = key = new_key()
        self.jwk = jwt.algorithms.RSAAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": "1"}
        self.asked = self.claims = None  # of the latest sign-in
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def tokens(self, form, authorization):
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == self.asked["code_challenge"]
        assert base64.b64decode(authorization.split()[1]).decode() == f"{CLIENT}:{SECRET}"
        now = int(time.time())
        usual = {"iss": self.issuer, "aud": CLIENT, "iat": now, "exp": now + 60}
        own = {name: value for name, value in self.claims.items() if name != "groups"}
        claims = usual | {"nonce": self.asked["nonce"]} | own
        token = jwt.encode(claims, self.signing_key, "RS256", {"kid": "1"})
        return {"access_token": "a", "token_type": "Bearer", "id_token": token}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        provider, address = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        status, headers, reply = 200, {}, {}
        if address.path == "/authorization" and body:
            provider.asked, provider.claims = dict(parse_qsl(address.query)), json.loads(body)
            query = urlencode({"code": "c", "state": provider.asked["state"]})
            status, headers = 303, {"Location": f"{provider.asked['redirect_uri']}?{query}"}
        elif address.path == "/token":
            reply = provider.tokens(dict(parse_qsl(body)), self.headers["authorization"])
        elif address.path == "/userinfo":
            reply = provider.claims
        elif address.path == "/keys":
            reply = {"keys": [provider.jwk]}
        else:
            names = ("authorization", "token", "userinfo")
            reply = {f"{name}_endpoint": f"{provider.issuer}/{name}" for name in names}
            reply |= {"issuer": provider.issuer, "jwks_uri": f"{provider.issuer}/keys"}
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST

    def log_message(self, *arguments):
        pass
