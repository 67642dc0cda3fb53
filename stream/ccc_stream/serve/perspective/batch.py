"""`/batch`: many of Perspective's requests in one, each with its own key, status and metrics."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from ccc_stream.scoring_pool import ScoringPool
from ccc_stream.serve.admission import Admission, Method, json_response
from ccc_stream.serve.errors import ApiError
from ccc_stream.serve.keys import key_of
from ccc_stream.serve.perspective.multipart import Call, Part, read_parts, write_parts


@dataclass(frozen=True)
class Batcher:
    methods: Mapping[str, Method]
    """By path."""
    admission: Admission
    pool: ScoringPool
    most_parts: int

    async def batch(self, request: web.Request) -> web.Response:
        return await self.admission.counted("batch", self._answer(request))

    async def _answer(self, request: web.Request) -> web.Response:
        # Google's Python client puts the key into each part, and none on the batch.
        shared_key = key_of(request.query, request.headers)
        with self.admission.place(request) as deadline:
            with self.admission.on_trust(shared_key):
                async with asyncio.timeout_at(deadline):
                    parts = await self._read(request)
            keys = [(part.call and part.call.key) or shared_key for part in parts]
            self.admission.keys.check(*keys)
            answers = {}
            # Short ones first, so that a slow part runs out of time alone.
            for place in sorted(range(len(parts)), key=lambda place: _size(parts[place])):
                answers[place] = await self._answer_part(parts[place].call, keys[place], deadline)
            return write_parts((part, answers[place]) for place, part in enumerate(parts))

    async def _read(self, request: web.Request) -> list[Part]:
        content_type, body = request.headers.get("Content-Type", ""), await request.read()
        return await self.pool.parse(partial(read_parts, content_type, body, self.most_parts), body)

    async def _answer_part(
        self, call: Call | None, key: str | None, deadline: float
    ) -> web.Response:
        # A proxy takes its prefix off the batch's path, but not off those inside it.
        method = next((m for p, m in self.methods.items() if call and call.path.endswith(p)), None)

        async def answer() -> web.Response:
            if not call:
                raise ApiError(400, "This part of the batch holds no HTTP request.")
            self.admission.keys.check(key)
            if not method or call.verb != "POST":
                raise ApiError(404, f"A batch takes only POST to {' and '.join(self.methods)}.")
            if asyncio.get_running_loop().time() >= deadline:
                raise TimeoutError
            async with asyncio.timeout_at(deadline):
                return json_response(await method(call.body, call.query))

        return await self.admission.counted(method.__name__ if method else "batch", answer())


def _size(part: Part) -> int:
    return len(part.call.body) if part.call else 0
