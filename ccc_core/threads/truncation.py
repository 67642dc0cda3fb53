"""A truncated table: one delete, which names no thread, of every comment published before it.

Each partition keeps a marker for the truncation itself, and then goes through its cache a page at
a time. Events need not wait for that: each first settles its own id against the marker.
"""

from collections.abc import Iterable

from ccc_core.events.envelope import Arrival, Place, Source, Truncation
from ccc_core.events.event import Event
from ccc_core.records.decisions import Withdrawal
from ccc_core.threads.cache import Cache
from ccc_core.threads.copies import copied_before, listed_replies, put_without_copy
from ccc_core.threads.entries import Comment, Tombstone, Truncated
from ccc_core.threads.versions import Held, delete, revision_everywhere


def truncate(
    cache: Cache, truncation: Truncation, ids: Iterable[str], offset: int
) -> list[Withdrawal]:
    """Withdraws those of `ids` that came before it, and does so again when it is replayed."""
    source, last = truncation.source, cache.truncated()
    if not last or last.place.precedes(source.place):
        # An id may come back in another partition, where it has to outrank its withdrawal.
        lift = max(last.revision_lift if last else 0, revision_everywhere(source) - offset)
        position, log = source.place
        last = Truncated(void_before=position, void_log=log, revision_lift=lift)
    cache.put(last)  # On a replay too, since the changelog may lack what the disk has.
    withdrawals = []
    for comment_id in ids:
        held = cache.comment(comment_id)
        is_replay = (
            isinstance(held, Tombstone) and (held.void_before, held.void_log) == source.place
        )
        if is_replay or came_before(held, source.place):
            withdrawals += _delete(cache, comment_id, source, offset, silent=truncation.silent)
        elif isinstance(held, Comment) and held.parent_seen and copied_before(held, source.place):
            put_without_copy(cache, held)  # Its parent's list may have had no room for it.
    return withdrawals


def is_void(arrival: Arrival, truncation: Truncated) -> bool:
    """Whether this is a late copy of an event from before the truncation."""
    return arrival.source.place.precedes(truncation.place)


def settle(cache: Cache, arrival: Arrival, truncation: Truncated, offset: int) -> list[Withdrawal]:
    """Applies the truncation to this event's id, which its page may not have reached."""
    held, place = cache.comment(arrival.event.id), truncation.place
    # After a crash a void event's decision may be out, although the cache never got the comment.
    is_due = is_void(arrival, truncation) and not (held and held.has_outlived(place))
    if not (came_before(held, place) or (is_due and not isinstance(held, Comment))):
        return []
    topic, _, partition = (place.log or "").rpartition("/")
    timestamp_ms, at = place.position
    source = Source(topic=topic, partition=int(partition), offset=at, timestamp_ms=timestamp_ms)
    return _delete(cache, arrival.event.id, source, offset, silent=False)


def came_before(held: Held, place: Place) -> bool:
    return (
        isinstance(held, Comment)
        and held.version.place.precedes(place)
        and not held.has_outlived(place)
    )


def _delete(
    cache: Cache, comment_id: str, source: Source, offset: int, *, silent: bool
) -> list[Withdrawal]:
    arrival = Arrival(event=Event(id=comment_id, action="delete"), source=source, silent=silent)
    held = cache.comment(comment_id)
    for reply in listed_replies(cache, held) if held else ():
        # Earlier replies go whole, in their own turn.
        if reply.parent_seen and not came_before(reply, source.place):
            put_without_copy(cache, reply)
    return delete(cache, arrival, held, offset)
