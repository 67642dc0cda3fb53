"""`/healthz`, `/readyz` and `/metrics`. They run on the event loop, so one that hangs fails too."""

import inspect
from collections.abc import Awaitable, Callable

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

Check = Callable[[], Awaitable[str | None] | str | None]
"""Says what is wrong, if anything."""


def health_routes(stuck: Check = lambda: None, unready: Check = lambda: None) -> list[web.RouteDef]:
    def route(path: str, check: Check, well: str) -> web.RouteDef:
        async def answer(_: web.Request) -> web.Response:
            problem = await found if inspect.isawaitable(found := check()) else found
            return web.Response(status=503 if problem else 200, text=f"{problem or well}\n")

        return web.get(path, answer)

    return [route("/healthz", stuck, "alive"), route("/readyz", unready, "ready")]


async def _metrics(_: web.Request) -> web.Response:
    return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})


METRICS = web.get("/metrics", _metrics)
