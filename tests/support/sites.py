"""Stand-in forums on loopback, which `ccc act` calls."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from standardwebhooks import Webhook, WebhookVerificationError

SECRET = "whsec_bm90IGEgcmVhbCBzZWNyZXQsIG9ubHkgYSB0ZXN0J3M="
API_KEY = "0123456789abcdef"


class WebhookSite:
    """`trouble(action)` may give the status and headers of a failure."""

    def __init__(self):
        self.attempts, self.taken, self.hidden = [], [], set()
        self.trouble = lambda action: None

    def answer(self, method, path, headers, body):
        try:
            document = Webhook(SECRET).verify(body, dict(headers))
        except WebhookVerificationError:
            return 401, {}, None
        action = document["data"]
        assert (document["type"], headers["webhook-id"]) == (
            f"post.{action['action']}",
            action["action_id"],
        )
        self.attempts.append(action)
        if failure := self.trouble(action):
            return *failure, None
        self.taken.append(action)
        if action["action"] == "hide":
            self.hidden.add(action["comment_id"])
        elif action["action"] == "restore":
            self.hidden.discard(action["comment_id"])
        return 204, {}, None

    def told(self):
        return [(each["action"], each["comment_id"]) for each in self.taken]


class DiscourseSite:
    """Follows Discourse's controllers, its guardian and its `PostActionCreator`."""

    def __init__(self):
        self.posts, self.flagged, self.handled = {}, set(), set()
        self.is_staff = True

    def edit(self, number):
        """By its author, which takes its flags away and unhides it."""
        self.posts[number]["hidden"] = False
        self.flagged.discard(number)
        self.handled.discard(number)

    def answer(self, method, path, headers, body):
        if (headers.get("Api-Key"), headers.get("Api-Username")) != (API_KEY, "system"):
            return 403, {}, {"error_type": "invalid_access"}
        form = dict(parse_qsl(body.decode() or urlsplit(path).query))
        route = re.sub(r"\d+", "N", urlsplit(path).path)
        number = int(form.get("id") or re.search(r"\d+", path)[0])
        if not (post := self.posts.get(number)):
            return 404, {}, {"error_type": "not_found"}
        match method, route:
            case "GET", "/posts/N.json":
                return 200, {}, post
            case "POST", "/post_actions.json" if form["post_action_type_id"] == "4":
                if post["hidden"] or number in self.flagged:
                    return 403, {}, {"error_type": "invalid_access"}
                if number in self.handled:
                    return 422, {}, {"errors": ["already handled"]}
                self.flagged.add(number)
                if self.is_staff and form.get("take_action") == "true":
                    post["hidden"] = True
                    self.handled.add(number)
                return 200, {}, post
            case "PUT", "/posts/N/unhide.json":
                post["hidden"] = False
                return 200, {}, None
            case "DELETE", "/post_actions/N.json" if number in self.flagged:
                self.flagged.remove(number)
                return 200, {}, post
        return 404, {}, {"error_type": "not_found"}


@contextmanager
def serving(site, port=0):
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with lock:
                status, headers, document = site.answer(self.command, self.path, self.headers, body)
            # The caller may have been killed.
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(b"" if document is None else json.dumps(document).encode())

        do_GET = do_POST = do_PUT = do_DELETE = respond

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield site
        finally:
            server.shutdown()
