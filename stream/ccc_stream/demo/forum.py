"""A stand-in forum that `ccc act` calls, and a stand-in moderator."""

import secrets
from base64 import b64encode
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from standardwebhooks import Webhook, WebhookVerificationError

from ccc_core.records import Decision
from ccc_core.records.actions import Action
from ccc_core.records.verdicts import Verdict
from ccc_stream.demo.stack import Stack
from ccc_stream.embedded import HOST, free_port
from ccc_stream.kafka import clients
from ccc_stream.kafka.names import Names
from ccc_stream.server import listening


@asynccontextmanager
async def stand_in_forum(stack: Stack, on_action: Callable[[Action], None]) -> AsyncIterator[None]:
    secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"

    async def take(request: web.Request) -> web.Response:
        try:
            document = Webhook(secret).verify(await request.read(), dict(request.headers))
        except WebhookVerificationError:
            raise web.HTTPUnauthorized from None
        on_action(Action.model_validate(document["data"]))
        return web.Response()

    app = web.Application()
    app.router.add_post("/", take)
    async with listening(app, HOST, free_port(), shutdown_timeout=0.1) as address:
        stack.start_ccc("act", {"action_url": address, "action_secret": secret})
        yield


async def judge_and_undo(stack: Stack, decision: Decision) -> list[Action]:
    """Publishes the verdicts that the console would, and returns what the forum is then told."""
    told: dict[str, Action] = {}
    verdicts = Verdict.on(decision, "toxic"), Verdict.on(decision, "retracted")
    async with (
        stand_in_forum(stack, lambda action: told.update({action.action_id: action})),
        clients.producer(stack.settings) as producer,
    ):
        for verdict in verdicts:
            value, key = verdict.model_dump_json().encode(), verdict.comment_id.encode()
            await producer.send_and_wait(Names(stack.settings.prefix).verdicts, value, key)
            # An undo that came at once would take the place of the hide.
            while all(each.verdict_id != verdict.verdict_id for each in told.values()):
                await stack.pause(0.05)
    return list(told.values())
