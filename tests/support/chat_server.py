"""An OpenAI-compatible server that answers as it is told to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, json.dumps({"data": [{"id": "mock"}]}), "application/json")

    def do_POST(self):
        own = self.server
        own.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if own.is_stuck:
            own.stopping.wait()
        elif own.status != 200:
            self._send(own.status, json.dumps({"error": own.requests[-1]}), "application/json")
        else:
            chunks = ({"choices": [{"delta": {"content": f"{x} "}}]} for x in own.words.split())
            events = "".join(f"data: {json.dumps(x)}\n\n" for x in chunks)
            self._send(200, own.raw or f"{events}data: [DONE]\n\n", "text/event-stream")

    def _send(self, status, body, kind):
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(words="Yes, I suppose that it is so."):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.words, server.status, server.raw, server.is_stuck = words, 200, None, False
        server.requests, server.stopping = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
