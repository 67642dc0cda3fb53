"""The thread of a post that names only its parent.

All such posts travel and are cached as one thread, `FROM_PARENT`. So they share a partition, where
each finds its parent however late that comes. Only their records name the real thread.
"""

from ccc_core.events.event import FROM_PARENT
from ccc_core.threads.cache import Cache
from ccc_core.threads.entries import Post

# Bounds the work for one post, and ends a loop of parents.
MOST_STEPS_UP = 200


def thread_of(cache: Cache, post: Post) -> str | None:
    """The thread that it named, or else the id of the topmost post that is known of."""
    shared = post.thread_id
    if shared is None or shared.rpartition("/")[2] != FROM_PARENT:
        return shared
    for _ in range(MOST_STEPS_UP):
        if post.parent_id is None:
            break
        parent = cache.comment(post.parent_id)
        if parent is None or parent.thread_id != shared:
            return post.parent_id
        post = parent
    return post.id
