"""`/v1/check`: events in, and for each the record that the stream would leave standing."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import orjson

from ccc_core.errors import BadRecord
from ccc_core.events.parsing import Format, load_json, native
from ccc_core.formats.reading import own_site
from ccc_core.records import Decision, RoutingRecord, Withdrawal
from ccc_core.records.decisions import why
from ccc_core.rollout.lineup import Lineup
from ccc_core.routing.destinations import address
from ccc_core.routing.local import LocalThreads
from ccc_core.routing.pipeline import Outcome, Pipeline
from ccc_core.standing import supersedes
from ccc_core.threads.case import Case
from ccc_core.threads.join import Step
from ccc_stream.policy_reloader import PolicyReloader
from ccc_stream.scoring_pool import ScoringPool
from ccc_stream.serve import metrics
from ccc_stream.serve.errors import from_bad_record


class _Request(NamedTuple):
    is_batch: bool
    events: int
    steps: list[tuple[int, Step]]
    threads: LocalThreads


@dataclass(frozen=True)
class Checker:
    """Remembers nothing between requests: a batch is joined as `ccc route` joins a file."""

    pipeline: Pipeline
    policies: PolicyReloader
    read: Format
    lineup: Callable[[], Lineup]
    pool: ScoringPool
    most_events: int

    async def check(self, body: bytes, query: Mapping[str, str]) -> Any:
        read = native if query.get("native") == "true" else self.read
        request = await self.pool.parse(partial(self._parse, body, read), body)
        results = await self._route(request)
        if not request.is_batch and isinstance(results[0], BadRecord):
            raise results[0]
        documents = [_as_json(each, explain=query.get("explain") == "true") for each in results]
        return documents if request.is_batch else documents[0]

    def _parse(self, body: bytes, read: Format) -> _Request:
        document = load_json(body)
        if not isinstance(document, list | dict):
            raise BadRecord("invalid_event", "the body is neither an event nor an array of events")
        events = document if isinstance(document, list) else [document]
        if len(events) > self.most_events:
            limit = f"{self.most_events:,} events (CCC_SERVE_BATCH)"
            raise BadRecord("over_limit", f"the batch is over the limit of {limit}")
        threads = LocalThreads(own_site(self.read) or own_site(read))
        return _Request(
            isinstance(document, list), len(events), _join(events, read, threads), threads
        )

    async def _route(self, request: _Request) -> list[Outcome | None]:
        # One lineup decides the whole request, even if a rollout comes in the middle of it.
        scorers, policy = self.lineup().scorer_for_thread, self.policies.policy
        pipeline = replace(self.pipeline, scorer_for_thread=scorers, policy=policy)
        results: list[Outcome | None] = [None] * request.events
        pending = deque(request.steps)
        places = {step.comment.id: place for place, step in pending if isinstance(step, Case)}
        while pending:
            place, step = pending.popleft()
            chars = len(step.comment.text) if isinstance(step, Case) else 0
            (scored,) = await self.pool.run(partial(pipeline.score, [step]), chars)
            outcome, recalled = request.threads.follow(scored)
            pending += ((places[case.comment.id], case) for case in recalled)
            results[place] = _standing(results[place], step, outcome, pipeline)
        for result in results:
            if isinstance(result, Decision):
                metrics.count_decision(result)
        return results


def _join(events: list[Any], read: Format, threads: LocalThreads) -> list[tuple[int, Step]]:
    """Each step, with the place of the event that it is about."""
    joined: list[tuple[int, Step]] = []
    lines = []
    for place, event in enumerate(events):
        try:
            lines.append((place + 1, orjson.dumps(event)))
        except orjson.JSONEncodeError:
            joined.append((place, BadRecord("over_limit", "the record is nested too deeply")))
    places: dict[str, int] = {}
    for (number, _), steps in threads.join(lines, read):
        for step in steps:
            place = number - 1
            if isinstance(step, Case) and step.occasion in ("parent_came", "ancestor_erased"):
                place = places[step.comment.id]
            elif isinstance(step, Withdrawal) and _is_erasure(steps):
                place = places.get(step.comment_id, place)
            elif isinstance(step, Case):
                places[step.comment.id] = place
            joined.append((place, step))
    return joined


def _is_erasure(steps: Sequence[Step]) -> bool:
    return isinstance(steps[0], Withdrawal) and steps[0].erased is not None


def _standing(
    held: Outcome | None, step: Step, outcome: Outcome, pipeline: Pipeline
) -> Outcome | None:
    if isinstance(outcome, BadRecord):
        return outcome
    standing: RoutingRecord | None = None if isinstance(held, BadRecord) else held
    for record, topics in address(step, outcome, pipeline.policy):
        if topics != ("sample",) and supersedes(record, standing):
            standing = record
    return standing or held


def _as_json(result: Outcome | None, *, explain: bool) -> dict[str, Any] | None:
    if result is None:
        return None
    if isinstance(result, BadRecord):
        return from_bad_record(result).document()
    sentence = {"why": why(result)} if explain and isinstance(result, Decision) else {}
    return result.model_dump(mode="json") | sentence
