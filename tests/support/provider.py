"""An OpenID Connect provider on loopback. Its form signs in whoever is typed into it."""

import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, auto_kid=True)
        self.grants = {}
        # Override what the next tokens say.
        self.claims = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def secrets_toml(self, dashboard_url):
        return (
            f'[auth]\nredirect_uri = "{dashboard_url}/oauth2callback"\n'
            f'cookie_secret = "{secrets.token_hex(32)}"\nclient_id = "counselscope"\nclient_secret = "test"\n'
            f'server_metadata_url = "{self.url}/.well-known/openid-configuration"\n'
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, url = urlsplit(self.path).path, self.server.url
        if path == "/authorize":
            self._answer(
                '<form method="post"><input name="email"><button>Continue</button></form>',
                "text/html",
            )
        elif path == "/keys":
            self._answer(json.dumps({"keys": [self.server.key.as_dict(private=False)]}))
        else:
            endpoints = {
                "authorization_endpoint": f"{url}/authorize",
                "token_endpoint": f"{url}/token",
                "jwks_uri": f"{url}/keys",
            }
            self._answer(
                json.dumps(
                    {"issuer": url, "id_token_signing_alg_values_supported": ["RS256"]} | endpoints
                )
            )

    def do_POST(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path.startswith("/authorize"):
            self.server.grants[code := secrets.token_hex()] = {
                "sub": form["email"],
                "email": form["email"],
                "nonce": query["nonce"],
            }
            self.send_response(303)
            self.send_header(
                "Location",
                f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}",
            )
            self.end_headers()
            return
        now, key = int(time.time()), self.server.key
        claims = {
            "iss": self.server.url,
            "aud": "counselscope",
            "iat": now,
            "exp": now + 3600,
            "email_verified": True,
        }
        token = jwt.encode(
            {"alg": "RS256", "kid": key.kid},
            claims | self.server.grants.pop(form["code"]) | self.server.claims,
            key,
        )
        self._answer(
            json.dumps({"access_token": "unused", "token_type": "Bearer", "id_token": token})
        )

    def _answer(self, body, kind="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
