"""The thread above a comment: its parent as its author saw it, and the rest as it stands."""

from typing import NamedTuple

from ccc_core import limits
from ccc_core.events.event import Event, Markup
from ccc_core.records.decisions import Status
from ccc_core.threads.cache import Cache
from ccc_core.threads.entries import Comment, Erasure, Post, SeenParent, Tombstone, checksum
from ccc_core.threads.erased import as_it_stands, author_of, came_before

# Edits that name another parent each time must not grow an entry for ever.
_MOST_AUTHORS_ABOVE = 10 * limits.ANCESTORS


class Excerpt(NamedTuple):
    """The start of an ancestor, as it was published."""

    id: str | None
    seen: SeenParent
    cached: Comment | None = None


def find_ancestors(cache: Cache, comment: Comment) -> tuple[Status, list[Excerpt]]:
    """What is known of the parent, and the ancestors that may be shown, from the parent upward."""
    parent = _parent_of(cache, comment)
    is_gone = comment.parent_erased_at is not None or saw_erased_text(cache, comment)
    if is_gone or isinstance(parent, Tombstone):
        return "deleted", []
    if parent is None:
        if comment.parent_seen:
            return "found", [Excerpt(comment.parent_id, comment.parent_seen)]
        is_root = comment.parent_id is None and not comment.has_lost_parent
        return "root" if is_root else "missing", []
    seen = comment.parent_seen or _as_seen(parent)
    if _is_another_text(seen, comment):
        return "missing", []

    ancestors = [Excerpt(parent.id, seen, parent)]
    visited = {comment.id, parent.id}
    while len(ancestors) < limits.ANCESTORS:
        above = _parent_of(cache, parent)
        if not isinstance(above, Comment) or above.id in visited:
            break
        parent = above
        ancestors.append(Excerpt(parent.id, _as_seen(parent), parent))
        visited.add(parent.id)
    return "found", ancestors


def with_parent_seen(cache: Cache, reply: Comment, rewritten_by: Event | None = None) -> Comment:
    """Once a reply has a copy of its parent, only an event with a new text gets it another."""
    parent, seen = _parent_of(cache, reply), reply.parent_seen
    if isinstance(parent, Tombstone):
        return reply
    if event := rewritten_by:
        if parent and not _was_edited_after(parent, event):
            seen = None
        elif event.parent_text is not None and reply.parent_erased_at is None:
            seen = _start_of(event.parent_text, event.markup, given=True)
    if parent and not seen:
        seen = _as_seen(parent)
    elif parent and seen and not seen.version:
        known = {"author_key": author_of(parent), "version": parent.version}
        seen = seen.model_copy(update=known)
    if not seen or _is_another_text(seen, reply):
        return reply
    copy = {"parent_seen": seen, "parent_checksum": checksum(seen.text)}
    return reply.model_copy(update=copy | {"parent_erased_at": None, "parent_to_forget": None})


def saw_erased_text(cache: Cache, reply: Comment) -> bool:
    if not (seen := reply.parent_seen):
        return False
    if seen.version and seen.author_key:
        erasure = cache.erasure("author", seen.author_key)
        return bool(erasure and came_before(erasure, seen.version.place, seen.version.written_at))
    parent = _parent_of(cache, reply)
    return isinstance(parent, Tombstone) and parent.erased == "author"


def saw_erased_thread(cache: Cache, reply: Comment, erasure: Erasure) -> bool:
    """For a reply that outlasts its thread's erasure, because it was written later."""
    if not (seen := reply.parent_seen):
        return False
    if parent := _parent_of(cache, reply):
        return isinstance(parent, Tombstone)
    return bool(seen.version and came_before(erasure, seen.version.place, seen.version.written_at))


def authors_above(cache: Cache, comment: Comment) -> tuple[str, ...]:
    """Deleted ancestors count too, since an earlier decision may have shown them."""
    keys: list[str | None] = [*(comment.authors_above or ())]
    keys.append(comment.parent_seen.author_key if comment.parent_seen else None)
    post: Post | None = comment
    for _ in range(limits.ANCESTORS):
        post = cache.comment(post.parent_id) if post and post.parent_id else None
        keys.append(author_of(post) if post else None)
    # Of a key that comes twice the later counts, so that the present ancestors are never cut.
    return tuple(dict.fromkeys(filter(None, reversed(keys))))[:_MOST_AUTHORS_ABOVE][::-1]


def _parent_of(cache: Cache, comment: Comment) -> Post | None:
    if comment.parent_id is None or comment.parent_id == comment.id:
        return None
    parent = as_it_stands(cache, comment.parent_id)
    if isinstance(parent, Tombstone) and parent.threadless:
        return parent
    # Another thread may share this partition or not, and the answer must not depend on that.
    return parent if parent and parent.thread_id == comment.thread_id else None


def _is_another_text(seen: SeenParent, reply: Comment) -> bool:
    return reply.has_lost_parent and checksum(seen.text) != reply.parent_checksum


def _was_edited_after(parent: Comment, reply: Event) -> bool:
    if parent.void_before:
        return False  # It was deleted once, and a `parent_text` must not bring that text back.
    written_at = reply.written_at if reply.action == "create" else reply.updated_at
    edited_at = parent.version.written_at
    return bool(parent.version.is_edit and written_at and edited_at and edited_at > written_at)


def _as_seen(post: Comment) -> SeenParent:
    known = {"language": post.language, "author_key": author_of(post), "version": post.version}
    return _start_of(post.text, post.markup).model_copy(update=known)


def _start_of(text: str, markup: Markup, *, given: bool = False) -> SeenParent:
    start = text[: limits.ANCESTOR_CHARS]
    return SeenParent(text=start, markup=markup, truncated=len(start) < len(text), given=given)
