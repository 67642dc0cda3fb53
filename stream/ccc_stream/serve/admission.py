"""What every request to the API passes: the key, the limits, and an error for each failure."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from ccc_core.errors import BadRecord, CccError
from ccc_stream.serve import metrics
from ccc_stream.serve.errors import ApiError, from_bad_record, google_envelope
from ccc_stream.serve.keys import Keys, key_of
from ccc_stream.serve.settings import ServeSettings

log = logging.getLogger(__name__)

Method = Callable[[bytes, Mapping[str, str]], Awaitable[Any]]
"""From a request's body and query to the document that answers it."""

Envelope = Callable[[ApiError], tuple[int, dict[str, Any]]]
"""From a refusal to the status and the document that a protocol gives it."""

_CLIENT_LEFT = 499  # As nginx counts it. Nobody is there to be sent it.
_SHARE_ON_TRUST = 0.25
_FULL = "Quota exceeded: the server's queue is full. Try again shortly."


def json_response(document: Any, status: int = 200) -> web.Response:
    return web.Response(
        body=orjson.dumps(document), status=status, content_type="application/json", charset="utf-8"
    )


def error_response(error: ApiError, envelope: Envelope = google_envelope) -> web.Response:
    status, document = envelope(error)
    response = json_response(document, status)
    if status in (429, 503):
        response.headers["Retry-After"] = "1"
    return response


class Admission:
    def __init__(
        self, settings: ServeSettings, on_broken_model: Callable[[CccError], None]
    ) -> None:
        self._settings, self._on_broken_model = settings, on_broken_model
        self.keys = Keys(settings.accepted_keys())
        self._in_hand = self._on_trust = 0
        self._idle = asyncio.Event()
        self._idle.set()
        self.draining = False

    def handler(self, method: Method, envelope: Envelope = google_envelope) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            return await self.counted(method.__name__, self._answer(request, method), envelope)

        return handle

    async def counted(
        self, name: str, answer: Awaitable[web.Response], envelope: Envelope = google_envelope
    ) -> web.Response:
        """The answer, or the error that its failure becomes, with either in the metrics."""
        arrived = time.perf_counter()
        try:
            response = await answer
            metrics.SECONDS.labels(name).observe(time.perf_counter() - arrived)
        except (asyncio.CancelledError, ConnectionError):
            metrics.REQUESTS.labels(name, _CLIENT_LEFT).inc()
            raise
        except Exception as failure:
            response = error_response(self._as_api_error(failure), envelope)
        metrics.REQUESTS.labels(name, response.status).inc()
        if self.draining:
            response.force_close()
        return response

    @contextmanager
    def place(self, request: web.Request) -> Iterator[float]:
        """Holds one in the queue, and gives the request's deadline on the event loop's clock."""
        if (request.content_length or 0) > request.client_max_size:
            raise web.HTTPRequestEntityTooLarge(request.client_max_size, 0)
        if self.draining:
            raise ApiError(503, "The server is stopping. Send the request again.")
        if self._in_hand >= self._settings.serve_requests:
            raise ApiError(429, _FULL)
        self._in_hand += 1
        self._idle.clear()
        try:
            with metrics.IN_HAND.track_inprogress():
                yield asyncio.get_running_loop().time() + self._settings.serve_seconds
        finally:
            self._in_hand -= 1
            if not self._in_hand:
                self._idle.set()

    @contextmanager
    def on_trust(self, key: str | None) -> Iterator[None]:
        """For reading a body that may hold the key. Strangers must not fill the queue that way."""
        if self.keys.accepts(key):
            yield
            return
        if self._on_trust >= self._settings.serve_requests * _SHARE_ON_TRUST:
            raise ApiError(429, _FULL)
        self._on_trust += 1
        try:
            yield
        finally:
            self._on_trust -= 1

    async def drain(self) -> None:
        """Takes no more requests, and returns when those in hand are answered or out of time."""
        self.draining = True
        await self._idle.wait()

    async def _answer(self, request: web.Request, method: Method) -> web.Response:
        # Both come before the body is read, so a refusal costs no memory and little time.
        self.keys.check(key_of(request.query, request.headers))
        with self.place(request) as deadline:
            async with asyncio.timeout_at(deadline):
                return json_response(await method(await request.read(), request.query))

    def _as_api_error(self, failure: Exception) -> ApiError:
        match failure:
            case ApiError():
                return failure
            case BadRecord():
                return from_bad_record(failure)
            case web.HTTPRequestEntityTooLarge():
                limit = self._settings.serve_bytes
                return ApiError(413, f"The body is over {limit:,} bytes (CCC_SERVE_BYTES).")
            case web.RequestPayloadError():
                return ApiError(400, "The body does not fit its Content-Encoding or its length.")
            case TimeoutError():
                seconds = self._settings.serve_seconds
                return ApiError(504, f"The request took over {seconds:g} s (CCC_SERVE_SECONDS).")
            case CccError():
                self._on_broken_model(failure)
        # The log's format leaves out an error's message, which may quote the post.
        log.error("a request failed", exc_info=failure)
        return ApiError(500, "The server failed on this request. Its log says where.")
