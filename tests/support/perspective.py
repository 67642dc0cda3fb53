"""A stand-in for Perspective on loopback, with the replies that its documentation describes."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def score(value):
    summary = {"summaryScore": {"value": value, "type": "PROBABILITY"}}
    return 200, {"attributeScores": {"TOXICITY": summary}, "languages": ["en"]}


def error(code, status, message, error_type=None):
    details = {"details": [{"errorType": error_type}]} if error_type else {}
    return code, {"error": {"code": code, "message": message, "status": status, **details}}


QUOTA = error(429, "RESOURCE_EXHAUSTED", "Quota exceeded")
DOWN = error(503, "UNAVAILABLE", "The service is currently unavailable.")
BAD_KEY = error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.")
TOO_LONG = error(400, "INVALID_ARGUMENT", "Comment text too long.", "COMMENT_TOO_LONG")
LANGUAGE = error(
    400,
    "INVALID_ARGUMENT",
    "Attribute TOXICITY does not support request languages: cy",
    "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
)
SILENCE = None


class StandIn(ThreadingHTTPServer):
    """`reply(text)` gives a status and a body, or SILENCE."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1alpha1/comments:analyze"
        self.reply = lambda text: score(0.25)
        self.requests = []
        self.closing = threading.Event()

    @property
    def texts(self):
        return [body["comment"]["text"] for _, body in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, asked))
        reply = self.server.reply(asked["comment"]["text"])
        if reply is SILENCE:
            self.server.closing.wait()
            return
        status, body = reply
        with suppress(ConnectionError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
