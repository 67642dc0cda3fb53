"""Whether a post has gone with its thread or its author, by the markers that erasures leave."""

from collections.abc import Iterator
from datetime import datetime

from ccc_core.events.envelope import Place
from ccc_core.events.event import Event, as_name
from ccc_core.records.decisions import author_key
from ccc_core.threads.cache import Cache
from ccc_core.threads.entries import Comment, Erasure, Tombstone, checksums_of
from ccc_core.threads.sites import scoped


def author_of(post: Event | Comment | Tombstone) -> str | None:
    if isinstance(post, Event):
        return author_key(scoped(post, post.author or as_name(post.metadata.get("author"))))
    # The first release stored no key.
    return post.author_key or (author_key(post.author) if isinstance(post, Comment) else None)


def erasures_of(cache: Cache, post: Event | Comment | Tombstone) -> Iterator[Erasure]:
    """The author's comes first, since it is the stricter."""
    if (author := author_of(post)) and (marker := cache.erasure("author", author)):
        yield marker
    if post.thread_id and (marker := cache.erasure("thread", post.thread_id)):
        yield marker


def came_before(erasure: Erasure, published: Place, written_at: datetime | None) -> bool:
    """A replay is published anew, and then only the post's own time gives it away."""
    if written_at and erasure.written_at and (erasure.dated or written_at <= erasure.written_at):
        return written_at <= erasure.written_at
    if published.log == erasure.place.log:
        return published.precedes(erasure.place)
    return published.position[0] <= erasure.place.position[0]


def takes(erasure: Erasure, held: Comment | Tombstone) -> bool:
    if held.has_outlived(erasure.place):
        return False
    if isinstance(held, Tombstone):
        return True
    return came_before(erasure, held.version.place, held.version.written_at)


def as_it_stands(cache: Cache, comment_id: str) -> Comment | Tombstone | None:
    """Reads as if every erasure had been through the whole cache already."""
    held = cache.comment(comment_id)
    if isinstance(held, Comment):
        for erasure in erasures_of(cache, held):
            if takes(erasure, held):
                return tombstone_for(held, erasure)
    return held


def tombstone_for(post: Event | Comment | Tombstone, erasure: Erasure) -> Tombstone:
    last = post.version if isinstance(post, Comment) else post
    times = filter(None, (erasure.written_at, last.written_at))
    stays_erased = isinstance(post, Tombstone) and post.erased == "author"
    return Tombstone(
        id=post.id,
        thread_id=post.thread_id,
        parent_id=post.parent_id,
        void_before=erasure.void_before,
        void_log=erasure.void_log,
        checksums=checksums_of(post.text) if isinstance(post, Event) else post.checksums,
        author_key=author_of(post),
        written_at=max(times) if erasure.written_at else None,
        erased="author" if stays_erased else erasure.erased,
    )
