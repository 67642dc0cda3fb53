"""Actions straight to a forum's adapter."""

import asyncio
from datetime import UTC, datetime

import aiohttp

from ccc_core.records.actions import Action
from tests.support.fediverse import TOKEN


def tell(adapter, site, *kinds, token=TOKEN, **changes):
    fields = {"thread_id": "t", "decision_id": "d", "action_id": "a", "verdict_id": "v"}
    fields |= {"verdict": "toxic", "caused_at": datetime.now(UTC)}

    async def send():
        async with aiohttp.ClientSession() as session:
            for kind in kinds:
                await adapter(session, site.url, token)(Action(action=kind, **fields | changes))

    asyncio.run(send())
