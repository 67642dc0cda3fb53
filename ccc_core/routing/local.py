"""An event's whole path, with no broker: a dict stands where a worker has its Faust table."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from ccc_core.errors import BadRecord, CccError
from ccc_core.events.envelope import Arrival, Source, Truncation
from ccc_core.events.event import ERASURES
from ccc_core.events.files import Line
from ccc_core.events.parsing import Format, native, parse_event
from ccc_core.formats import is_truncation, single_posts
from ccc_core.formats.reading import own_site
from ccc_core.records import DeadLetter, RoutingRecord
from ccc_core.routing.destinations import address
from ccc_core.routing.pipeline import Pipeline
from ccc_core.threads.cache import Cache, comment_ids, comment_key
from ccc_core.threads.case import Case
from ccc_core.threads.copies import forget_parents, has_unlisted_replies, take_unlisted_copies
from ccc_core.threads.erasure import erase
from ccc_core.threads.join import Step, join
from ccc_core.threads.truncation import truncate

T = TypeVar("T")

# A stage that runs many times in a row stays in the processor's cache, and takes half as long.
_STEPS_AT_ONCE = 64


def join_lines(
    lines: Iterable[Line], read: Format, site: str | None = None
) -> Iterator[tuple[Line, Sequence[Step]]]:
    """Parses each line and joins it with its thread. Its number serves as the revision."""
    store: dict[bytes, bytes] = {}
    cache, revision = Cache(store, site=site or own_site(read)), -1
    for number, value in single_posts(lines, read):
        # Posts may share a line or have waited for their parents, and revisions must still rise.
        revision = max(revision + 1, number)
        try:
            event = parse_event(value, read)
        except BadRecord as failure:
            yield (number, value), [failure]
            continue
        source = Source(topic="-", offset=revision)
        if event:
            yield (number, value), (steps := _join(cache, store, Arrival.of(event, source)))
            forget_parents(cache, steps)
        elif is_truncation(value, read):
            truncation = Truncation(kind="truncation", source=source)
            yield (number, value), truncate(cache, truncation, comment_ids(store), revision)


def _join(cache: Cache, store: dict[bytes, bytes], arrival: Arrival) -> Sequence[Step]:
    """Where a worker goes through its cache in pages, one page here takes it all."""
    revision = arrival.source.offset
    if arrival.event.action in ERASURES:
        return erase(cache, arrival, _comments(store), revision).steps
    steps = join(cache, arrival, revision)
    if has_unlisted_replies(cache, arrival):
        steps += take_unlisted_copies(cache, arrival, _comments(store), revision).steps
    return steps


def _comments(store: dict[bytes, bytes]) -> list[tuple[bytes, bytes]]:
    return [each for each in store.items() if each[0].startswith(comment_key(""))]


def route_lines(
    lines: Iterable[Line],
    pipeline: Pipeline,
    read: Format = native,
    name: str = "-",
    *,
    is_live: bool = False,
) -> Iterator[RoutingRecord | DeadLetter]:
    """Scores and routes what was joined, and gives each record of the routing topics once.

    If the source `is_live`, no line waits for the next.
    """
    joined = ((line, step) for line, steps in join_lines(lines, read) for step in steps)
    # Perspective's quota would refuse most of a burst.
    for some in _batches(joined, 1 if is_live or pipeline.perspective else _STEPS_AT_ONCE):
        outcomes = pipeline.decide([step for _, step in some])
        for ((number, value), step), outcome in zip(some, outcomes, strict=True):
            if isinstance(outcome, BadRecord):
                yield DeadLetter.of(outcome, Source(topic=name, offset=number), value)
            else:
                addressed = address(step, outcome, pipeline.policy)
                yield from (record for record, topics in addressed if topics != ("sample",))


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """What came before a file's fault is still given."""
    batch: list[T] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == size:
                yield batch
                batch = []
    except CccError:
        yield batch
        raise
    yield batch


def live_cases(lines: Iterable[Line], read: Format) -> tuple[list[Case], int]:
    """Each comment of a file that is not deleted, on its newest text, and how many lines fail."""
    cases: dict[str, Case] = {}
    failed = 0
    for step in (step for _, steps in join_lines(lines, read) for step in steps):
        if isinstance(step, Case):
            cases[step.comment.id] = step
        elif isinstance(step, BadRecord):
            failed += 1
        else:
            cases.pop(step.comment_id, None)
    return list(cases.values()), failed
