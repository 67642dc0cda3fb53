"""An event's whole path, with no broker: a dict stands where a worker has its Faust table."""

from collections import deque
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
from ccc_core.routing.conversation import follow
from ccc_core.routing.destinations import address
from ccc_core.routing.pipeline import Outcome, Pipeline, ScoredStep
from ccc_core.threads.cache import Cache, comment_ids, comment_key
from ccc_core.threads.case import Case
from ccc_core.threads.complaints import recall
from ccc_core.threads.copies import forget_parents, has_unlisted_replies, take_unlisted_copies
from ccc_core.threads.erasure import erase
from ccc_core.threads.join import Step, join
from ccc_core.threads.truncation import truncate

T = TypeVar("T")
Joined = tuple[Line, Sequence[Step]]

# A stage that runs many times in a row stays in the processor's cache, and takes half as long.
_LINES_AT_ONCE = 64


class LocalThreads:
    """One partition's worth of cache, in memory."""

    def __init__(self, site: str | None = None) -> None:
        self._store: dict[bytes, bytes] = {}
        self._cache, self._revision = Cache(self._store, site=site), -1

    def join(self, lines: Iterable[Line], read: Format) -> Iterator[Joined]:
        """Parses each line and joins it with its thread. Its number serves as the revision."""
        for line in single_posts(lines, read):
            # Posts may share a line or have waited for a parent, and revisions must still rise.
            self._revision = max(self._revision + 1, line[0])
            try:
                event = parse_event(line[1], read)
            except BadRecord as failure:
                yield line, [failure]
                continue
            source = Source(topic="-", offset=self._revision)
            if event:
                yield line, (steps := _join(self._cache, self._store, Arrival.of(event, source)))
                forget_parents(self._cache, steps)
            elif is_truncation(line[1], read):
                truncation, ids = (
                    Truncation(kind="truncation", source=source),
                    comment_ids(self._store),
                )
                yield line, truncate(self._cache, truncation, ids, self._revision)

    def follow(self, step: ScoredStep) -> tuple[Outcome, list[Case]]:
        """Also gives the posts that have to be decided again because of it."""
        outcome, calls = follow(self._cache, step)
        return outcome, [
            case for each in calls for case in recall(self._cache, each, self._revision)
        ]


def join_lines(lines: Iterable[Line], read: Format, site: str | None = None) -> Iterator[Joined]:
    return LocalThreads(site or own_site(read)).join(lines, read)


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


def decide_lines(
    lines: Iterable[Line], pipeline: Pipeline, read: Format = native, *, is_live: bool = False
) -> Iterator[tuple[Line, Step, Outcome]]:
    """Joins, scores and follows. If the source `is_live`, no line waits for the next."""
    threads = LocalThreads(own_site(read))
    # Perspective's quota would refuse most of a burst.
    size = 1 if is_live or pipeline.perspective else _LINES_AT_ONCE
    for batch in _batches(threads.join(lines, read), size):
        pending = deque((line, step) for line, steps in batch for step in steps)
        while pending:
            some = [pending.popleft() for _ in range(min(size, len(pending)))]
            scored = pipeline.score([step for _, step in some])
            for (line, step), each in zip(some, scored, strict=True):
                outcome, recalled = threads.follow(each)
                pending += ((line, case) for case in recalled)
                yield line, step, outcome


def route_lines(
    lines: Iterable[Line],
    pipeline: Pipeline,
    read: Format = native,
    name: str = "-",
    *,
    is_live: bool = False,
) -> Iterator[RoutingRecord | DeadLetter]:
    """Gives each record of the routing topics once."""
    for (number, value), step, outcome in decide_lines(lines, pipeline, read, is_live=is_live):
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
