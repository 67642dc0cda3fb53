"""The second stage: an arrival is joined on the event loop, scored off it, and then decided."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TypeGuard, cast

from faust.types import Message
from pydantic import TypeAdapter, ValidationError

from ccc_core.errors import BadRecord, CccError
from ccc_core.events.envelope import Arrival, Recall, Truncation
from ccc_core.events.event import ERASURES
from ccc_core.events.parsing import refusal
from ccc_core.records import DeadLetter, Decision
from ccc_core.routing.conversation import follow
from ccc_core.routing.destinations import address
from ccc_core.routing.pipeline import Pipeline, Scored, ScoredStep
from ccc_core.threads.cache import Cache, Expiry, comment_ids, comment_key
from ccc_core.threads.case import Case
from ccc_core.threads.complaints import recall
from ccc_core.threads.copies import forget_parents, has_unlisted_replies, take_unlisted_copies
from ccc_core.threads.erasure import erase
from ccc_core.threads.join import join
from ccc_core.threads.truncation import truncate
from ccc_stream.kafka.messages import Outgoing, to_partitions
from ccc_stream.kafka.names import Names
from ccc_stream.model_reloader import ModelReloader
from ccc_stream.policy_reloader import PolicyReloader
from ccc_stream.worker import metrics
from ccc_stream.worker.driver import CacheTable
from ccc_stream.worker.outbox import Parcel
from ccc_stream.worker.portions import BATCH_CHARS, chars_to_score, portions
from ccc_stream.worker.rekey_stage import source_of
from ccc_stream.worker.scheduler import Round

TRUNCATION_PAGE = 200
# Of the entries that an erasure searches in one go, it parses few.
ERASURE_PAGE, ERASURE_MATCHES = 2_000, 100
_ORDER: TypeAdapter[Recall | Truncation] = TypeAdapter(Recall | Truncation)


@dataclass(frozen=True)
class RouteStage:
    pipeline: Pipeline
    models: ModelReloader
    policies: PolicyReloader
    names: Names
    expiry: Expiry
    on_decided: Callable[[Case], None]
    site: str | None = None

    def join(self, messages: Iterable[Message], table: CacheTable) -> list[Parcel]:
        """Reads no further message once there is a batch's worth to score."""
        parcels, chars = [], 0
        for message in messages:
            parcels.append(parcel := self._join(message, table))
            chars += sum(map(chars_to_score, parcel.steps))
            if chars >= BATCH_CHARS:
                break
        return parcels

    def _join(self, message: Message, table: CacheTable) -> Parcel:
        try:
            arrival = Arrival.model_validate_json(message.value or b"")
        except ValidationError as error:
            if (order := _as_order(message)) is None:
                return _unreadable(message, error)
            if isinstance(order, Recall):
                return self._recall(order, message, table)
            return self._truncate(order, message, table)
        parcel = Parcel(partial(_dead_letter, arrival))
        store = table.partition(message.partition, parcel.records)
        cache, is_erasure = Cache(store, self.expiry, self.site), arrival.event.action in ERASURES
        if not (is_erasure or arrival.after):
            parcel.steps = join(cache, arrival, message.offset)
        if parcel.steps:
            parcel.published_at = arrival.source.timestamp_ms / 1000
        if is_erasure or has_unlisted_replies(cache, arrival):
            # One page, like a truncation's.
            steps, stopped_at = (erase if is_erasure else take_unlisted_copies)(
                cache,
                arrival,
                store.db.page(comment_key(arrival.after), ERASURE_PAGE),
                message.offset,
                most_searched=ERASURE_PAGE,
                most_parsed=ERASURE_MATCHES,
            )
            parcel.steps = [*parcel.steps, *steps]
            if stopped_at:
                rest = arrival.model_copy(update={"after": stopped_at})
                parcel.records += to_partitions(rest, self.names, [message.partition])
        return parcel

    def _recall(self, call: Recall, message: Message, table: CacheTable) -> Parcel:
        parcel = Parcel(_letter_about(message))
        cache = Cache(table.partition(message.partition, parcel.records), self.expiry, self.site)
        parcel.steps = recall(cache, call, message.offset)
        return parcel

    def _truncate(self, truncation: Truncation, message: Message, table: CacheTable) -> Parcel:
        """One page. The rest goes back into the topic, so a huge cache makes no huge batch."""
        parcel = Parcel(_letter_about(message))
        store = table.partition(message.partition, parcel.records)
        page = store.db.page(comment_key(truncation.after), TRUNCATION_PAGE)
        ids = comment_ids(key for key, _ in page)
        parcel.steps = truncate(
            Cache(store, self.expiry, self.site), truncation, ids, message.offset
        )
        if len(ids) == TRUNCATION_PAGE:
            rest = truncation.model_copy(update={"after": ids[-1]})
            parcel.records += to_partitions(rest, self.names, [message.partition])
        return parcel

    def forget_parents(self, sent: Round, table: CacheTable) -> Round:
        """The cache's writes that had to wait until these parcels were out."""
        writes = []
        for partition, parcel in sent:
            if any(isinstance(s, Case) and s.occasion == "ancestor_erased" for s in parcel.steps):
                writes.append((partition, after := Parcel(parcel.dead_letter)))
                store = table.partition(partition, after.records)
                forget_parents(Cache(store, self.expiry, self.site), parcel.steps)
        return writes

    def score(
        self, parcels: list[Parcel], carry_on: Callable[[], None] = lambda: None
    ) -> list[Parcel]:
        """`carry_on` is called after each portion, and raises if the rest is no longer wanted."""
        scorers, policy = self.models.lineup.scorer_for_thread, self.policies.policy
        pipeline = replace(self.pipeline, scorer_for_thread=scorers, policy=policy)
        started = time.perf_counter()
        scored: list[ScoredStep] = []
        for portion in portions(step for parcel in parcels for step in parcel.steps):
            scored += pipeline.score(portion)
            carry_on()
        seconds_each = (time.perf_counter() - started) / max(1, len(scored))
        for post in filter(_has_a_new_text, scored):
            # A shadow is a candidate for the main model's place, and not for the other's.
            if post.decision.model == scorers(post.decision.thread_id).name:
                self.on_decided(post.case)
        in_order = iter(scored)
        return [
            replace(each, scored=[*islice(in_order, len(each.steps))], seconds_each=seconds_each)
            for each in parcels
        ]

    def decide(self, ready: Round, table: CacheTable) -> Round:
        """On the event loop again, where each thread's parcels come in their order."""
        for partition, parcel in ready:
            cache = Cache(table.partition(partition, parcel.records), self.expiry, self.site)
            for step, scored in zip(parcel.steps, parcel.scored, strict=True):
                made, recalls = follow(cache, scored)
                if isinstance(made, BadRecord):
                    parcel.failures.append(made)
                    continue
                policy = (
                    scored.pipeline.policy if isinstance(scored, Scored) else self.policies.policy
                )
                for record, topics in address(step, made, policy):
                    key, value = record.comment_id.encode(), record.model_dump_json().encode()
                    parcel.records += [Outgoing(self.names.topic(to), key, value) for to in topics]
                for call in recalls:
                    parcel.records += to_partitions(call, self.names, [partition])
                if _has_a_new_text(scored):
                    metrics.count_decision(cast(Decision, made), parcel.seconds_each)
        return ready


def _has_a_new_text(step: ScoredStep) -> TypeGuard[Scored]:
    return isinstance(step, Scored) and step.case.occasion in ("new", "again")


def _dead_letter(arrival: Arrival, failure: BadRecord) -> DeadLetter:
    original = arrival.event.model_dump_json(exclude_defaults=True).encode()
    return DeadLetter.of(failure, arrival.source, original).model_copy(update={"parsed": True})


def _as_order(message: Message) -> Recall | Truncation | None:
    with suppress(ValidationError):
        return _ORDER.validate_json(message.value or b"")
    return None


def _letter_about(message: Message) -> Callable[[BadRecord], DeadLetter]:
    return partial(DeadLetter.of, source=source_of(message), original=message.value or b"")


def _unreadable(message: Message, error: ValidationError) -> Parcel:
    if any(problem["loc"] == ("schema_version",) for problem in error.errors()):
        raise CccError(
            f"{message.topic}, partition {message.partition}, offset {message.offset} was written "
            "by a later release; upgrade this worker"
        )
    return Parcel(_letter_about(message), failures=[refusal(error)])
