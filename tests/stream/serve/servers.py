"""`ccc serve` on loopback: as a process with the real model, or in a thread with a double."""

import asyncio
import json
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from typing import NamedTuple

from ccc_core.model.scores import Attributes, Reading
from ccc_stream.embedded import free_port
from ccc_stream.policy_reloader import PolicyReloader
from ccc_stream.scoring_pool import ScoringPool
from ccc_stream.serve.admission import Admission
from ccc_stream.serve.app import build_app
from ccc_stream.serve.settings import ServeSettings
from ccc_stream.server import listening
from tests.support import CCC
from tests.support.forum import Service
from tests.support.scorers import ThreadScorer

ANALYZE = "/v1alpha1/comments:analyze"
SUGGEST = "/v1alpha1/comments:suggestscore"
MODERATIONS = "/v1/moderations"
KEYS = ("the-forum-s-own-key", "a-second-key-for-rotation")


class Reply(NamedTuple):
    status: int
    body: object
    headers: object

    @property
    def scores(self):
        assert self.status == 200, self.body
        return summaries(self.body)

    @property
    def results(self):
        assert self.status == 200, self.body
        return self.body["results"]

    @property
    def error_type(self):
        return self.body["error"]["details"][0]["errorType"]

    @property
    def message(self):
        return self.body["error"]["message"]


def summaries(response):
    return {name: s["summaryScore"]["value"] for name, s in response["attributeScores"].items()}


def analysis(text, *attributes, **more):
    requested = {name: {} for name in attributes or ["TOXICITY"]}
    return {"comment": {"text": text}, "requestedAttributes": requested, **more}


@dataclass
class Api:
    """It follows no redirect, and knows no proxy."""

    port: int
    key: str | None = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def send(self, path, body=None, headers=None):
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        if headers is None:
            headers = {"X-Goog-Api-Key": self.key} if self.key else {}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            reply = connection.getresponse()
            content = reply.read().decode()
        is_json = reply.headers.get_content_type() == "application/json"
        return Reply(reply.status, json.loads(content) if is_json else content, reply.headers)

    def analyze(self, text, *attributes, **more):
        return self.send(ANALYZE, analysis(text, *attributes, **more))

    def moderate(self, input, **more):
        return self.send(MODERATIONS, {"input": input, **more})

    def check(self, events, query=""):
        return self.send(f"/v1/check{query}", events)


def openai_client(api, key):
    import openai  # It takes a second, and most users of this module do not need it.

    direct = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{api.url}/v1", api_key=key, max_retries=0, http_client=direct)


@contextmanager
def serve_process(folder, **settings):
    service = Service([*CCC, "serve"], folder / "serve.log", **settings)
    try:
        yield service.ready()
    finally:
        service.kill()


@contextmanager
def serve_in_thread(lineup, faults=None, **settings):
    settings, port = ServeSettings(**settings), free_port()
    listens, done = threading.Event(), threading.Event()

    async def run():
        admission = Admission(settings, ([] if faults is None else faults).append)
        with closing(ScoringPool(1)) as pool:
            app = build_app(settings, lambda: lineup, pool, admission, PolicyReloader(settings))
            async with listening(app, "127.0.0.1", port, handler_cancellation=True):
                listens.set()
                await asyncio.to_thread(done.wait)

    thread = threading.Thread(target=asyncio.run, args=[run()])
    thread.start()
    try:
        assert listens.wait(60)
        yield Api(port)
    finally:
        done.set()
        thread.join()


@dataclass
class FullScorer(ThreadScorer):
    """Has every output. An attribute's name raises it, and only the ends of a long text count."""

    longest: int = 1000

    def read(self, text, parent=None):
        cut = len(text) > self.longest
        text = text[:100] + text[-100:] if cut else text
        reading = super().read(text, parent)
        kinds = Attributes(**{k: 0.9 if k in text else 0.05 for k in Attributes.model_fields})
        scores = reading.scores.model_copy(
            update={"attributes": kinds, "abuse": reading.scores.toxicity}
        )
        return Reading(scores, cut, reading.evidence)


@dataclass
class HeldScorer(FullScorer):
    """A post that says `hold` keeps its thread until the test lets go."""

    holding: threading.Event = field(default_factory=threading.Event)
    release: threading.Event = field(default_factory=threading.Event)
    seen: list = field(default_factory=list)

    def read(self, text, parent=None):
        self.seen.append(text)
        if "hold" in text:
            self.holding.set()
            assert self.release.wait(120)
        return super().read(text, parent)
