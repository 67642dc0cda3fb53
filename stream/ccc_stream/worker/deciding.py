"""The second stage: an arrival is joined on the event loop, and decided off it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from faust.types import Message
from pydantic import ValidationError

from ccc_core.arrivals import Arrival
from ccc_core.cache import Cache, Expiry
from ccc_core.errors import BadRecord, CccError
from ccc_core.join import Case, join
from ccc_core.judge import Judge, Ruling
from ccc_core.parsing import refusal
from ccc_core.records import DeadLetter, Withdrawal
from ccc_stream.kafka.messages import Outgoing
from ccc_stream.kafka.names import Names
from ccc_stream.worker import metrics
from ccc_stream.worker.driver import CacheTable
from ccc_stream.worker.outbox import Parcel
from ccc_stream.worker.rekeying import source_of
from ccc_stream.worker.swapping import Models


@dataclass(frozen=True)
class Joined:
    parcel: Parcel
    steps: Sequence[Case | Withdrawal] = ()


@dataclass(frozen=True)
class Decider:
    judge: Judge
    models: Models
    names: Names
    expiry: Expiry
    on_decided: Callable[[Case], None]

    def join(self, message: Message, table: CacheTable) -> Joined:
        try:
            arrival = Arrival.model_validate_json(message.value or b"")
        except ValidationError as error:
            return Joined(_unreadable(message, error))
        parcel = Parcel(partial(_dead_letter, arrival))
        cache = Cache(table.partition(message.partition, parcel.records), self.expiry)
        steps = join(cache, arrival, message.offset)
        if steps:
            parcel.published_at = arrival.source.timestamp_ms / 1000
        return Joined(parcel, steps)

    def decide(self, batch: Sequence[Joined]) -> list[Parcel]:
        steps = [(joined.parcel, step) for joined in batch for step in joined.steps]
        judge = replace(self.judge, scorer_for_thread=self.models.lineup.scorer_for_thread)
        started = time.perf_counter()
        rulings = judge.rule([step for _, step in steps])
        seconds_each = (time.perf_counter() - started) / max(1, len(steps))
        for (parcel, step), ruling in zip(steps, rulings, strict=True):
            self._pack(ruling, parcel)
            if ruling.decision and isinstance(step, Case) and step.occasion != "parent_came":
                metrics.count_decision(ruling.decision, seconds_each)
                self.on_decided(step)
        return [joined.parcel for joined in batch]

    def _pack(self, ruling: Ruling, parcel: Parcel) -> None:
        if ruling.failure:
            parcel.failures.append(ruling.failure)
        for record, destinations in ruling.dispatches:
            key, value = record.comment_id.encode(), record.model_dump_json().encode()
            parcel.records += [Outgoing(self.names.topic(to), key, value) for to in destinations]


def _dead_letter(arrival: Arrival, failure: BadRecord) -> DeadLetter:
    original = arrival.event.model_dump_json(exclude_defaults=True).encode()
    return DeadLetter.of(failure, arrival.source, original).model_copy(update={"parsed": True})


def _unreadable(message: Message, error: ValidationError) -> Parcel:
    if any(problem["loc"] == ("schema_version",) for problem in error.errors()):
        raise CccError(
            f"{message.topic}, partition {message.partition}, offset {message.offset} was written "
            "by a later release; upgrade this worker"
        )
    letter = partial(DeadLetter.of, source=source_of(message), original=message.value or b"")
    return Parcel(letter, failures=[refusal(error)])
