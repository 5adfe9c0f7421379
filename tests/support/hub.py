"""A model hub on loopback. Like the real one, it offers Xet for its large file."""

import datetime as dt
import hashlib
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import load_file, save

from tests.support.sessions import RELEASED

BASE = "released/tiny-base"
COMMIT = "a" * 40
# The hub's client reports progress after each 10 MiB.
PAUSE_AT = 12 * 2**20


def tiny_base():
    folder = RELEASED / "bases" / "tiny-base"
    padded = load_file(folder / "model.safetensors") | {"padding": np.ones(6 * 2**20, np.float32)}
    return {path.name: path.read_bytes() for path in folder.iterdir()} | {
        "model.safetensors": save(padded)
    }


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.files = f"http://127.0.0.1:{self.server_port}", tiny_base()
        self.status, self.is_corrupting, self.starts = 200, False, []
        # While it is clear, a large file stops part of the way.
        self.flowing = threading.Event()
        self.flowing.set()

    def use_untrusted_certificate(self, folder):
        from cryptography import x509
        from cryptography.hazmat.primitives import hashes, serialization
        from cryptography.hazmat.primitives.asymmetric import ec

        key, now = ec.generate_private_key(ec.SECP256R1()), dt.datetime.now(dt.UTC)
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "127.0.0.1")])
        certificate = x509.CertificateBuilder(
            name, name, key.public_key(), 1, now, now + dt.timedelta(1)
        ).sign(key, hashes.SHA256())
        pem = serialization.Encoding.PEM
        private = key.private_bytes(
            pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (path := folder / "hub.pem").write_bytes(private + certificate.public_bytes(pem))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")


@contextmanager
def serving(hub):
    with hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.flowing.set()
            hub.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._answer()

    def do_GET(self):
        content, start = self._answer()
        if len(content) > PAUSE_AT:
            self.server.starts.append(start)
            if self.server.is_corrupting:
                content = content[:-1] + b"x"
        with suppress(OSError):
            self.wfile.write(content[start:PAUSE_AT])
            if len(content) > PAUSE_AT:
                self.server.flowing.wait(120)
                self.wfile.write(content[max(start, PAUSE_AT) :])

    def _answer(self):
        is_ours = self.path.startswith(f"/{BASE}/resolve/")
        content = self.server.files.get(self.path.rpartition("/")[2], b"") if is_ours else b""
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        status = self.server.status if content else 404
        if status != 200:
            content = b""
        self.send_response(206 if start else status)
        headers = {
            "Content-Length": len(content) - start,
            "X-Repo-Commit": COMMIT,
            "ETag": f'"{hashlib.sha256(content).hexdigest()}"',
        }
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        if len(content) > PAUSE_AT:
            headers |= {"X-Xet-Hash": "b" * 64, "X-Xet-Refresh-Route": f"{self.server.url}/xet"}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        return content, start

    def log_message(self, *_):
        pass
