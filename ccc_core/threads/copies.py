"""A reply's copy of its parent's text, which has to go when the parent does.

A post lists its first replies, so most deletes find every copy at once. The delete of a post with
a full list goes on through the cache in pages, which bounds the work of each step.
"""

from collections.abc import Iterable, Iterator

import orjson

from ccc_core import limits
from ccc_core.events.envelope import Arrival, Place
from ccc_core.threads.ancestors import authors_above
from ccc_core.threads.cache import Cache
from ccc_core.threads.case import Case
from ccc_core.threads.entries import Comment, Holders, Post, Tombstone
from ccc_core.threads.erased import as_it_stands
from ccc_core.threads.pages import Entries, Page, search
from ccc_core.threads.sites import with_unique_ids


def put_listed(cache: Cache, comment: Comment) -> None:
    """The list is written each time, so that it outlives every copy."""
    if (name := _listed_under(comment)) is None:
        cache.put(comment)
        return
    replies = tuple(dict.fromkeys((*cache.holders_of(name), comment.id)))
    seen = comment.parent_seen
    # A search finds the others by their parent's id or author, and a `parent_text` may lack both.
    if len(replies) > limits.WAITING_REPLIES and not (seen and seen.version):
        put_without_copy(cache, comment)
    else:
        cache.put(comment)
    cache.put(Holders(id=name, replies=replies[: limits.WAITING_REPLIES]))


def put_without_copy(cache: Cache, reply: Comment) -> None:
    cache.put(reply.model_copy(update={"parent_seen": None}))


def listed_replies(cache: Cache, post: Post) -> Iterator[Comment]:
    by_text = (_name_by_text(post.thread_id, each) for each in sorted(set(post.checksums)))
    for name in (post.id, *by_text):
        for reply in (as_it_stands(cache, each) for each in cache.holders_of(name)):
            if isinstance(reply, Comment) and _listed_under(reply) == name:
                yield reply


def take_copies(cache: Cache, delete: Arrival, offset: int) -> list[Case]:
    """Once a delete has been applied. A replay of it sends what may not be out yet."""
    post = cache.comment(delete.event.id)
    return [*_take_from(cache, listed_replies(cache, post), post, delete, offset)] if post else []


def has_unlisted_replies(cache: Cache, arrival: Arrival) -> bool:
    """Whether this is a delete that `take_unlisted_copies` has to finish."""
    if arrival.event.action != "delete":
        return False
    post_id = with_unique_ids(cache, arrival.event).id
    return len(cache.holders_of(post_id)) >= limits.WAITING_REPLIES


def take_unlisted_copies(
    cache: Cache,
    delete: Arrival,
    entries: Entries,
    offset: int,
    *,
    most_searched: int | None = None,
    most_parsed: int | None = None,
) -> Page:
    """`entries` are the cache's, from the one after `delete.after`."""
    if not (post := cache.comment(with_unique_ids(cache, delete.event).id)):
        return Page([], None)
    wanted, listed = b'"parent_id":' + orjson.dumps(post.id), cache.holders_of(post.id)
    found, stopped_at = search(entries, lambda entry: wanted in entry, most_searched, most_parsed)
    held = (as_it_stands(cache, each) for each in found if each not in listed)
    replies = (each for each in held if isinstance(each, Comment) and each.parent_id == post.id)
    return Page([*_take_from(cache, replies, post, delete, offset)], stopped_at)


def _take_from(
    cache: Cache, replies: Iterable[Comment], post: Post, delete: Arrival, offset: int
) -> Iterator[Case]:
    for reply in replies:
        # A return may have overtaken the delete, which still takes the text of the earlier life.
        is_gone = isinstance(post, Tombstone) or copied_before(reply, delete.source.place)
        if (reply.parent_seen and is_gone) or reply.awaits_last_reading(offset):
            yield from decide_without(cache, reply, offset, True, silent=delete.silent)


def decide_without(
    cache: Cache, reply: Comment, offset: int, loses_parent: bool, *, silent: bool
) -> list[Case]:
    """The model reads a parent that goes one last time, so that the reply keeps its route.

    That cannot wait for the author's erasure, which has to replace any decision that shows it.
    """
    if reply.parent_erased_at is not None:
        if not reply.awaits_last_reading(offset):
            return []  # Its decision shows no thread any more, and no new one could be as good.
        cache.put(reply)  # The changelog may lack what only this worker's disk has.
        return [Case.of(cache, reply, offset, "ancestor_erased")] if reply.parent_to_forget else []
    is_decided = not silent and (reply.authors_above is not None or not reply.silent)
    if loses_parent and is_decided:
        changes = {"parent_erased_at": offset, "parent_read_at": offset}
        kept = {"parent_to_forget": reply.parent_seen, "authors_above": authors_above(cache, reply)}
        reply = reply.model_copy(update=changes | kept)
    if loses_parent:
        put_without_copy(cache, reply)
    return [Case.of(cache, reply, offset, "ancestor_erased")] if is_decided else []


def forget_parents(cache: Cache, sent: Iterable[object]) -> None:
    """For steps whose records the broker has. Until then, a crash would cost a reply its flag."""
    for step in sent:
        if isinstance(step, Case) and step.occasion == "ancestor_erased":
            reply, erased_at = cache.comment(step.comment.id), step.comment.parent_erased_at
            is_same_loss = isinstance(reply, Comment) and reply.parent_erased_at == erased_at
            if reply and is_same_loss and erased_at is not None:
                cache.put(reply.model_copy(update={"parent_to_forget": None}))


def copied_before(reply: Comment, place: Place) -> bool:
    seen = reply.parent_seen
    version = seen.version if seen and seen.version and not seen.given else reply.version
    return version.place.precedes(place)


def _listed_under(reply: Comment) -> str | None:
    if reply.parent_id or reply.parent_checksum is None:
        return reply.parent_id
    return _name_by_text(reply.thread_id, reply.parent_checksum)


def _name_by_text(thread_id: str | None, text_checksum: int) -> str:
    """Stands for the id of a parent that came as `parent_text` with no `parent_id`."""
    return f"{thread_id}\0{text_checksum}"
