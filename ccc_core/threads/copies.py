"""A reply's copy of its parent's text, which has to go when the parent does.

Only a reply on its parent's list keeps one. So a delete finds every copy with no search, and the
list's length bounds its work. Later replies keep a checksum, and read the parent's own entry.
"""

from collections.abc import Iterator

from ccc_core import limits
from ccc_core.events.envelope import Arrival, Place
from ccc_core.threads.ancestors import authors_above
from ccc_core.threads.cache import Cache, Comment, Holders, Post, Tombstone
from ccc_core.threads.case import Case
from ccc_core.threads.erased import as_it_stands


def put_listed(cache: Cache, comment: Comment) -> None:
    """The list is written each time, so that it outlives every copy."""
    if (name := _listed_under(comment)) is None:
        cache.put(comment)
        return
    replies = tuple(dict.fromkeys((*cache.holders_of(name), comment.id)))
    if len(replies) > limits.WAITING_REPLIES:
        put_without_copy(cache, comment)
    else:
        cache.put(comment)
        cache.put(Holders(id=name, replies=replies))


def put_without_copy(cache: Cache, reply: Comment) -> None:
    cache.put(reply.model_copy(update={"parent_seen": None}))


def listed_replies(cache: Cache, post: Post) -> Iterator[Comment]:
    by_text = (_name_by_text(post.thread_id, each) for each in sorted(set(post.checksums)))
    for name in (post.id, *by_text):
        for reply in (as_it_stands(cache, each) for each in cache.holders_of(name)):
            if isinstance(reply, Comment) and _listed_under(reply) == name:
                yield reply


def take_copies(cache: Cache, delete: Arrival, offset: int) -> list[Case]:
    """Once a delete has been applied. A replay of it sends the same replies again."""
    post = cache.comment(delete.event.id)
    cases = []
    for reply in listed_replies(cache, post) if post else ():
        # A return may have overtaken the delete, which still takes the text of the earlier life.
        is_gone = isinstance(post, Tombstone) or _copied_before(reply, delete.source.place)
        if (reply.parent_seen and is_gone) or reply.parent_erased_at == offset:
            cases += decide_without(cache, reply, offset, True, silent=delete.silent)
    return cases


def decide_without(
    cache: Cache, reply: Comment, offset: int, loses_parent: bool, *, silent: bool
) -> list[Case]:
    """The model reads a parent that goes one last time, so that the reply keeps its route.

    That cannot wait for the author's erasure, which has to replace any decision that shows it.
    """
    if reply.parent_erased_at not in (None, offset):
        return []  # Its decision shows no thread any more, and no new one could be as good.
    is_decided = not silent and (reply.authors_above is not None or not reply.silent)
    if loses_parent and is_decided:
        changes = {"parent_erased_at": offset, "parent_read_at": offset}
        reply = reply.model_copy(update=changes | {"authors_above": authors_above(cache, reply)})
    if loses_parent:
        put_without_copy(cache, reply)
    return [Case.of(cache, reply, offset, "ancestor_erased")] if is_decided else []


def _copied_before(reply: Comment, place: Place) -> bool:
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
