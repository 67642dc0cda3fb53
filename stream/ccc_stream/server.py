"""Starts and stops an HTTP server.

Every command loads this module with the settings, so aiohttp is imported only where it is used.
"""

from __future__ import annotations

import asyncio
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

from ccc_core.errors import CccError

if TYPE_CHECKING:
    from aiohttp import web

# Over the minute for which proxies keep a connection, so that it is they who close it.
IDLE_SECONDS = 75


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


@asynccontextmanager
async def listening(
    app: web.Application,
    host: str,
    port: int,
    around_connection: Callable[[asyncio.Protocol], asyncio.BaseProtocol] = lambda same: same,
    **runner_options: Any,
) -> AsyncIterator[str]:
    """Gives the server's address. On the way out it answers the requests in hand."""
    from aiohttp import web

    defaults: dict[str, Any] = {"access_log": None, "keepalive_timeout": IDLE_SECONDS}
    runner = web.AppRunner(app, **defaults | runner_options)
    await runner.setup()
    connect, loop = runner.server, asyncio.get_running_loop()
    assert connect
    try:
        try:
            server = await loop.create_server(
                lambda: around_connection(connect()), host, port, backlog=128
            )
        except OSError as error:
            cause = f"cannot listen on {host}:{port} (CCC_HTTP_PORT): {error.strerror}"
            raise CccError(cause) from None
        with closing(server):
            name = f"[{host}]" if ":" in host else host
            yield f"http://{name}:{server.sockets[0].getsockname()[1]}"
    finally:
        await runner.cleanup()


def stop_signal() -> asyncio.Event:
    signalled = asyncio.Event()
    for signum in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(signum, signalled.set)
    return signalled
