"""`delete_thread` and `erase_author`: one event that takes many posts.

A partition first keeps a marker for the thread or author, and from then on no decision shows their
text. It then goes through its cache a page at a time, between other events.
"""

from datetime import UTC, datetime

import orjson

from ccc_core.events.envelope import Arrival
from ccc_core.events.event import Event
from ccc_core.records.decisions import Erased, Withdrawal, author_key, fingerprint
from ccc_core.threads.ancestors import authors_above, saw_erased_text, saw_erased_thread
from ccc_core.threads.cache import Cache
from ccc_core.threads.case import Case
from ccc_core.threads.copies import decide_without, listed_replies
from ccc_core.threads.entries import Comment, Erasure, Post, Tombstone, Whole
from ccc_core.threads.erased import (
    as_it_stands,
    author_of,
    came_before,
    erasures_of,
    takes,
    tombstone_for,
)
from ccc_core.threads.naming import thread_of
from ccc_core.threads.pages import Entries, Page, search
from ccc_core.threads.sites import with_unique_ids


def erase(
    cache: Cache,
    arrival: Arrival,
    entries: Entries,
    offset: int,
    *,
    most_searched: int | None = None,
    most_parsed: int | None = None,
) -> Page:
    """`entries` are the cache's, from the one after `arrival.after`. A replay sends all again."""
    event = with_unique_ids(cache, arrival.event)
    erasure = _mark(cache, arrival, event)
    is_first = not (arrival.after or arrival.broadcast)
    steps: list[Case | Withdrawal] = [_notice(arrival, event, erasure, offset)] if is_first else []
    wanted = (b'"thread_id":' if event.thread_id else b"") + orjson.dumps(erasure.id)

    def matches(entry: bytes) -> bool:
        return wanted in entry or bool(event.author and _hides_an_author(entry))

    found, stopped_at = search(entries, matches, most_searched, most_parsed)
    for comment_id in found:
        steps += _visit(cache, comment_id, erasure, offset, silent=arrival.silent)
    # A reply may be reached through its parent and by itself.
    once: dict[str, Case | Withdrawal] = {}
    for step in steps:
        once.setdefault(step.comment.id if isinstance(step, Case) else step.comment_id, step)
    return Page([] if arrival.silent else [*once.values()], stopped_at)


def settle(cache: Cache, arrival: Arrival, offset: int) -> tuple[list[Case | Withdrawal], bool]:
    """Applies erasures to an event's id, ahead of their pages. Also says if the event is void."""
    event, held = arrival.event, cache.comment(arrival.event.id)
    steps: list[Case | Withdrawal] = []
    if isinstance(held, Comment):
        taking = [each for each in erasures_of(cache, held) if takes(each, held)]
        steps = _take(cache, held, taking[0], offset, silent=arrival.silent) if taking else []
    for erasure in erasures_of(cache, event) if event.text is not None else ():
        # A thread can be brought back, and then its posts have their old times.
        may_return = event.action == "restore" and erasure.erased == "thread"
        if came_before(erasure, arrival.source.place, None if may_return else event.written_at):
            held = cache.comment(event.id)
            if held and not takes(erasure, held):
                continue
            # After a crash its decision may be out, although the cache never got the comment.
            taken = _take(cache, held or event, erasure, offset, silent=arrival.silent)
            return steps or taken, True
    return steps, False


def _hides_an_author(entry: bytes) -> bool:
    """Of the first release's entries, and of replies that were decided with no parent cached."""
    no_key_above = b'"authors_above":[]' in entry and b'"parent_id":null,"void' not in entry
    return b'"author_key"' not in entry or no_key_above or b'"given":true' in entry


def _mark(cache: Cache, arrival: Arrival, event: Event) -> Erasure:
    """An erasure that is sent again changes nothing. Its own time, or else its place, tells."""
    whole: Whole = "thread" if event.thread_id else "author"
    name, source = event.thread_id or author_of(event), arrival.source
    assert name
    published_at, own = _published_at(arrival), event.written_at
    if own and published_at and own > published_at:
        own = None  # A time in the future would keep posts from moderation until then.
    if last := cache.erasure(whole, name):
        is_newer = own > last.written_at if own and last.written_at else None
        if not (last.place.precedes(source.place) if is_newer is None else is_newer):
            cache.put(last)  # The changelog may lack what only this worker's disk has.
            return last
    erasure = Erasure(
        id=name,
        erased=whole,
        void_before=source.place.position,
        void_log=source.place.log,
        written_at=own or published_at,
        dated=bool(own),
    )
    cache.put(erasure)
    return erasure


def _visit(
    cache: Cache, comment_id: str, erasure: Erasure, offset: int, *, silent: bool
) -> list[Case | Withdrawal]:
    held = cache.comment(comment_id)
    if held is None:
        return []
    name = held.thread_id if erasure.erased == "thread" else author_of(held)
    if name == erasure.id and takes(erasure, held):
        return _take(cache, held, erasure, offset, silent=silent)
    reply = as_it_stands(cache, comment_id)
    if not isinstance(reply, Comment):
        return []
    if erasure.erased == "thread":
        loses_parent = saw_erased_thread(cache, reply, erasure) or reply.awaits_last_reading(offset)
        is_meant = name == erasure.id and loses_parent
    else:
        loses_parent = saw_erased_text(cache, reply)
        is_meant = erasure.id in authors_above(cache, reply)
        if any(each.reporter_key == erasure.id for each in reply.grievances):
            reply = _without_reasons_of(cache, reply, erasure.id)
            cases = decide_without(cache, reply, offset, loses_parent, silent=silent)
            # A reported post stays in review, whatever is left of its thread.
            return [*(cases or [Case.of(cache, reply, offset, "ancestor_erased")])]
    return [*decide_without(cache, reply, offset, loses_parent, silent=silent)] if is_meant else []


def _without_reasons_of(cache: Cache, post: Comment, reporter_key: str) -> Comment:
    """The key stays, so that a replay finds the post again."""
    grievances = tuple(
        each.model_copy(update={"reason": None}) if each.reporter_key == reporter_key else each
        for each in post.grievances
    )
    cache.put(post := post.model_copy(update={"grievances": grievances}))
    return post


def _take(
    cache: Cache, post: Event | Post, erasure: Erasure, offset: int, *, silent: bool
) -> list[Case | Withdrawal]:
    """Withdraws a post, and takes it from the replies that brought it as their `parent_text`."""
    steps: list[Case | Withdrawal] = [_withdraw(cache, post, erasure, offset)]
    for reply in listed_replies(cache, tombstone_for(post, erasure)):
        seen = reply.parent_seen
        if (seen and not seen.version) or reply.awaits_last_reading(offset):
            steps += decide_without(cache, reply, offset, True, silent=silent)
    return steps


def _withdraw(cache: Cache, post: Event | Post, erasure: Erasure, offset: int) -> Withdrawal:
    lift = 0 if isinstance(post, Event) else post.revision_lift
    revision = max(offset + lift, (post.revision or 0) if isinstance(post, Tombstone) else 0)
    marker = tombstone_for(post, erasure)
    cache.put(marker.model_copy(update={"revision": revision, "revision_lift": lift}))
    return Withdrawal(
        decision_id=fingerprint(post.id, "deleted", erasure.void_before),
        comment_id=post.id,
        revision=revision,
        thread_id=thread_of(cache, marker),
        reason="deleted",
    )


def _notice(arrival: Arrival, event: Event, erasure: Erasure, offset: int) -> Withdrawal:
    erased = Erased(
        before=erasure.written_at or datetime.fromtimestamp(0, UTC),
        thread_id=event.thread_id,
        author_key=author_key(event.author),
        id_scope=arrival.event.id_scope,
        prefixed=bool(event.id_scope),
    )
    name = fingerprint("erased", erased.model_dump_json())
    return Withdrawal(
        decision_id=name,
        comment_id=name,
        revision=offset,
        thread_id=event.thread_id,
        reason="deleted",
        erased=erased,
    )


def _published_at(arrival: Arrival) -> datetime | None:
    # A producer may write any number as a record's timestamp, and a file has none.
    seconds = min(arrival.source.timestamp_ms / 1000, 2**33)
    return datetime.fromtimestamp(seconds, UTC) if seconds > 0 else None
