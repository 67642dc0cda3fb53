"""The part of a thread around one post, as a tree whose cost does not grow with the thread."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ccc_stream.console.store import posts, threads
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.posts import Post

MOST_POSTS = 40
MOST_COUNTED = 1_000
_STEPS_UP, _STEPS_UP_FROM_OTHERS = 8, 2
_STEPS_DOWN, _STEPS_ASIDE = 4, 2
_REPLIES_EACH = 6
_UNDER = "thread = ? AND parent_id IS ?"


class Branch(NamedTuple):
    post: Post | None
    """None for the thread itself."""
    replies: list["Branch"]
    left_out: int
    """How many more replies it has, counted up to `MOST_COUNTED`."""

    def posts(self) -> Iterator[Post]:
        if self.post:
            yield self.post
        for reply in self.replies:
            yield from reply.posts()


def around(db: Database, comment_id: str, also: Iterable[str] = ()) -> Branch:
    """The line above it, the posts of `also`, and then whatever is nearest."""
    focus = posts.find(db, comment_id)
    if not focus or focus.thread is None:
        return Branch(None, [], 0)
    shown: dict[str, Post] = {}
    _climb(db, shown, comment_id, _STEPS_UP)
    line, others = list(shown.values()), [each for each in also if each not in shown]
    for other in others:
        _climb(db, shown, other, _STEPS_UP_FROM_OTHERS)

    top = [] if line[-1].parent_id else [None]
    aside = [*(each.comment_id for each in line[1:]), *others, *top]
    pending = deque([(comment_id, _STEPS_DOWN), *((each, _STEPS_ASIDE) for each in aside)])
    while pending and len(shown) < MOST_POSTS:
        parent, steps = pending.popleft()
        for reply in _nearest_replies(db, focus, parent):
            if reply.comment_id not in shown and len(shown) < MOST_POSTS:
                shown[reply.comment_id] = reply
                pending += [(reply.comment_id, steps - 1)] * (steps > 1)
    return _as_tree(db, focus.thread, shown)


def _climb(db: Database, shown: dict[str, Post], at: str | None, steps: int) -> None:
    for _ in range(1 + steps):
        if at is None or at in shown:
            return
        shown[at] = posts.find(db, at) or Post(at, is_erased=threads.is_deleted(db, at))
        at = shown[at].parent_id


def _nearest_replies(db: Database, focus: Post, parent: str | None) -> list[Post]:
    """Those that were written closest to the post in focus."""
    found: list[Post] = []
    for side, order in (("<", "DESC"), (">=", "ASC")):
        found += posts.where(
            db,
            f"{_UNDER} AND written_at {side} ? ORDER BY written_at {order} LIMIT {_REPLIES_EACH}",
            *(focus.thread, parent, focus.written_at),
        )
    found.sort(key=lambda each: abs((each.written_at or 0) - (focus.written_at or 0)))
    return found[:_REPLIES_EACH]


def _as_tree(db: Database, thread: int, shown: dict[str, Post]) -> Branch:
    unplaced = sorted(shown.values(), key=lambda each: (each.written_at or 0, each.number or 0))

    def left_out(parent: str | None) -> int:
        listed = sum(each.parent_id == parent and each.thread == thread for each in shown.values())
        query = f"SELECT count(*) FROM (SELECT 1 FROM posts WHERE {_UNDER} LIMIT ?)"
        return int(
            db.execute(query, [thread, parent, MOST_COUNTED + listed]).fetchone()[0] - listed
        )

    def branch(post: Post) -> Branch:
        unplaced.remove(post)
        replies = [each for each in unplaced if each.parent_id == post.comment_id]
        return Branch(post, [branch(each) for each in replies], left_out(post.comment_id))

    tops = [branch(each) for each in [*unplaced] if each.parent_id not in shown]
    while unplaced:  # Posts that answer each other in a circle.
        tops.append(branch(unplaced[0]))
    return Branch(None, tops, left_out(None))
