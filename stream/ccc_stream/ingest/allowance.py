"""Bounds the memory that senders can fill before they have shown a good signature.

A signature covers the whole body, so all of a request is held until its last byte. The count is
kept on the connections, where it takes in headers and pipelined requests too.
"""

import asyncio
from collections import Counter
from typing import cast

UNSIGNED_BYTES = 32 * 2**20
# A dropped connection frees its memory a few turns of the loop later, so a turn must read little.
_READ_BYTES = 2**14


class Allowance:
    def __init__(self) -> None:
        self._unsigned = Counter[asyncio.Transport]()
        self._total = 0

    def metered(self, protocol: asyncio.Protocol) -> asyncio.BaseProtocol:
        return _Metered(protocol, self)

    def charge(self, connection: asyncio.Transport, size: int) -> None:
        self._unsigned[connection] += size
        self._total += size
        while self._total > UNSIGNED_BYTES:
            # To refuse the newcomer instead would let a few slow uploads shut the forum out.
            ((largest, _),) = self._unsigned.most_common(1)
            self.clear(largest)
            largest.abort()

    def clear(self, connection: asyncio.Transport | None) -> None:
        if connection:
            self._total -= self._unsigned.pop(connection, 0)


class _Metered(asyncio.BufferedProtocol):
    def __init__(self, inner: asyncio.Protocol, allowance: Allowance) -> None:
        self._inner, self._allowance = inner, allowance
        self._buffer = memoryview(bytearray(_READ_BYTES))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._connection = cast(asyncio.Transport, transport)
        self._inner.connection_made(transport)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        self._allowance.charge(self._connection, nbytes)
        if not self._connection.is_closing():
            self._inner.data_received(bytes(self._buffer[:nbytes]))

    def connection_lost(self, exc: Exception | None) -> None:
        self._allowance.clear(self._connection)
        self._inner.connection_lost(exc)

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()
