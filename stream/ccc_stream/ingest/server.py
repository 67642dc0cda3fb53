"""Checks a webhook, and answers 2xx only when nothing can be lost any more."""

import asyncio
import hmac
import logging
from contextlib import AbstractAsyncContextManager

from aiohttp import web
from aiohttp.typedefs import Handler

from ccc_core import formats
from ccc_core.errors import BadRecord
from ccc_core.events.parsing import Headers, parse_event
from ccc_core.formats import discourse, mastodon
from ccc_stream.health import health_routes
from ccc_stream.ingest.allowance import Allowance
from ccc_stream.ingest.producer import BrokerAway, EventProducer
from ccc_stream.ingest.settings import IngestSettings
from ccc_stream.server import listening, stop_signal

log = logging.getLogger(__name__)

_SIGNATURE_HEADERS = ("x-ccc-signature", "x-discourse-event-signature", mastodon.SIGNATURE_HEADER)
_FORMAT_BY_HEADER = {discourse.EVENT_HEADER: "discourse", mastodon.SIGNATURE_HEADER: "mastodon"}
_UPLOAD_SECONDS = 30


class Webhooks:
    def __init__(self, settings: IngestSettings, producer: EventProducer) -> None:
        self.producer = producer
        self.allowance = Allowance()
        self._secret = settings.signing_secret()
        self._read = settings.reader()
        self._readers = {
            header: formats.reader(
                name,
                private_messages=settings.private_messages,
                private_categories=settings.private_categories,
            )
            for header, name in _FORMAT_BY_HEADER.items()
        }

    async def take(self, request: web.Request) -> web.Response:
        body = await _body(request)
        headers = {
            name.decode().lower(): value.decode(errors="replace")
            for name, value in request.raw_headers
        }
        headers.pop(formats.PARSED_HEADER, None)
        if not self._is_signed(body, headers):
            if fault := _encoding_fault(request, body):  # It may be signed as it was before.
                raise web.HTTPUnauthorized(text=f"the signature does not fit, and {fault}\n")
            raise web.HTTPUnauthorized(text="the signature is missing, or does not fit the body\n")
        self.allowance.clear(request.transport)
        read = next((each for name, each in self._readers.items() if name in headers), self._read)
        try:
            found = [parse_event(each, read, headers) for each in formats.split_record(body, read)]
        except BadRecord as failure:
            if failure.kind == "invalid_json" and (fault := _encoding_fault(request, body)):
                log.warning("refused a signed webhook: %s", fault)
                raise web.HTTPUnsupportedMediaType(text=f"{fault}\n") from None
            raise
        if not any(found):
            return web.Response(text="skipped: no post, or a private one\n")
        for event in filter(None, found):
            await self.producer.publish(event)
        return web.Response(text="published\n")

    def _is_signed(self, body: bytes, headers: Headers) -> bool:
        expected = f"sha256={hmac.digest(self._secret, body, 'sha256').hex()}"
        given = [headers.get(name, "").lower() for name in _SIGNATURE_HEADERS]
        return any(each.isascii() and hmac.compare_digest(each, expected) for each in given)


async def _body(request: web.Request) -> bytes:
    if (request.content_length or 0) > request.client_max_size:
        raise web.HTTPRequestEntityTooLarge(request.client_max_size, request.content_length or 0)
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            while not request.content.at_eof():
                body += await request.content.readany()
                if len(body) > request.client_max_size:
                    raise web.HTTPRequestEntityTooLarge(request.client_max_size, len(body))
        return bytes(body)
    except (TimeoutError, ConnectionError):
        raise web.HTTPRequestTimeout from None
    finally:
        body.clear()  # A failure's traceback would keep it until the next garbage collection.


def _encoding_fault(request: web.Request, body: bytes) -> str | None:
    """Asked only of a body that failed, since many senders label plain JSON wrongly."""
    if request.headers.get("Content-Encoding", "identity").lower() != "identity":
        return "the body has a Content-Encoding; send it uncompressed, and sign it as it is sent"
    # UTF-16 can pass for UTF-8, but then it is full of zeros.
    if b"\0" in body or body.decode(errors="ignore").encode() != body:
        return "the body is not UTF-8; send it in that charset, and sign it as it is sent"
    return None


@web.middleware
async def _failures_as_statuses(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except BadRecord as failure:
        log.warning("refused a signed webhook: %s", failure)
        return web.Response(
            status=413 if failure.kind == "over_limit" else 400, text=f"{failure}\n"
        )
    except BrokerAway as failure:
        return web.Response(status=503, text=f"{failure}\n", headers={"Retry-After": "10"})


def taking_webhooks(
    settings: IngestSettings, webhooks: Webhooks
) -> AbstractAsyncContextManager[str]:
    app = web.Application(
        client_max_size=settings.webhook_bytes, middlewares=[_failures_as_statuses]
    )
    app.add_routes(health_routes(unready=webhooks.producer.check))
    # Any path, because Discourse turns a webhook off when it keeps getting 404.
    app.router.add_post("/{path:.*}", webhooks.take)
    host, port, metered = settings.http_host, settings.http_port, webhooks.allowance.metered
    return listening(app, host, port, metered, auto_decompress=False, shutdown_timeout=15)


async def serve(settings: IngestSettings) -> None:
    """Runs until a signal, and then answers the requests in hand."""
    producer, stopped = EventProducer(settings), stop_signal()
    webhooks = Webhooks(settings, producer)
    await producer.start()
    async with taking_webhooks(settings, webhooks) as address:
        log.info("taking webhooks on %s for topic %s", address, settings.input_topic)
        await stopped.wait()
    await producer.close()
