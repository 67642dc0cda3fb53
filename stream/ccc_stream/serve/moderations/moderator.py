"""`/v1/moderations`."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ccc_core import limits
from ccc_core.errors import BadRecord
from ccc_core.events.envelope import Arrival, Source
from ccc_core.events.event import Event
from ccc_core.records import Decision
from ccc_core.rollout.lineup import Lineup
from ccc_core.routing.pipeline import Pipeline
from ccc_core.threads.cache import Cache
from ccc_core.threads.case import Case
from ccc_core.threads.join import join
from ccc_stream.policy_reloader import PolicyReloader
from ccc_stream.scoring_pool import ScoringPool
from ccc_stream.serve import metrics
from ccc_stream.serve.halves import read_in_full
from ccc_stream.serve.moderations.categories import moderation, worst
from ccc_stream.serve.moderations.messages import ModerationRequest, ModerationResponse
from ccc_stream.serve.moderations.reader import posts, read_request


@dataclass(frozen=True)
class Moderator:
    """Each post is decided as an event would be, and the decision is put in OpenAI's terms."""

    pipeline: Pipeline
    policies: PolicyReloader
    lineup: Callable[[], Lineup]
    pool: ScoringPool
    most_inputs: int

    async def moderations(self, body: bytes, _: Mapping[str, str]) -> dict[str, Any]:
        request = await self.pool.parse(partial(read_request, body, self.most_inputs), body)
        texts = posts(request)
        # A response names one model, so the first text draws the canary's share for all.
        scorer, policy = self.lineup().scorer_for_thread(texts[0]), self.policies.policy
        pipeline = replace(self.pipeline, scorer_for_thread=lambda _: scorer, policy=policy)

        async def decide(text: str) -> Decision | None:
            return await self.pool.run(partial(_decide, pipeline, request, text), len(text))

        decided = [await read_in_full(text, decide) for text in texts]
        for parts in decided:
            metrics.count_decision(worst(parts))
        rules = policy.for_community(request.community)
        return ModerationResponse(
            id=f"modr-{secrets.token_hex(16)}",
            model=scorer.name,
            results=[moderation(parts, rules, scorer) for parts in decided],
        ).model_dump()


def _decide(pipeline: Pipeline, request: ModerationRequest, text: str) -> Decision | None:
    """`None` if the model cut the text."""
    parent = (request.parent_text or "").strip()[: limits.ANCESTOR_CHARS] or None
    event = Event(
        id="input", thread_id="input", text=text, parent_text=parent, community=request.community
    )
    (case,) = join(Cache({}), Arrival.of(event, Source(topic="-", offset=0)), 0)
    assert isinstance(case, Case)
    if isinstance(reading := pipeline.read(case), BadRecord):
        raise reading
    return None if reading.own.cut else pipeline.route(case, reading)
