"""Applies an event to the cache, and says what has to be decided or withdrawn because of it.

After a crash the cache can be ahead of what was sent. One rule makes that harmless: an event is
passed over only in favour of one whose records are out, or are all sent again on its replay.
"""

from ccc_core import limits
from ccc_core.errors import BadRecord
from ccc_core.events.envelope import Arrival
from ccc_core.events.event import COMPLAINTS
from ccc_core.records.decisions import Withdrawal
from ccc_core.threads import erasure, truncation
from ccc_core.threads.cache import Cache
from ccc_core.threads.case import Case
from ccc_core.threads.complaints import complain
from ccc_core.threads.copies import put_listed, take_copies
from ccc_core.threads.entries import Comment, Post, Waiting
from ccc_core.threads.erased import as_it_stands
from ccc_core.threads.sites import with_unique_ids
from ccc_core.threads.versions import delete, put_for_deciding, store

Step = Case | Withdrawal | BadRecord


def join(cache: Cache, arrival: Arrival, revision: int) -> list[Step]:
    """For an event about one comment. Erasures and truncations go through the cache in pages.

    So does the rest of a delete that `has_unlisted_replies`. Once any of their records are out,
    `forget_parents` has to follow.
    """
    arrival = arrival.model_copy(update={"event": with_unique_ids(cache, arrival.event)})
    steps: list[Step] = []
    lift = 0
    if last := cache.truncated():
        steps += truncation.settle(cache, arrival, last, revision)
        if truncation.is_void(arrival, last):
            return steps
        lift = last.revision_lift
    erased, is_void = erasure.settle(cache, arrival, revision)
    return [*steps, *erased, *([] if is_void else _apply(cache, arrival, revision, lift))]


def _apply(cache: Cache, arrival: Arrival, revision: int, lift: int) -> list[Step]:
    if arrival.event.action in COMPLAINTS:
        return [*complain(cache, arrival, revision)]
    held = cache.comment(arrival.event.id)
    if arrival.event.action == "delete":
        return [
            *delete(cache, arrival, held, revision, lift),
            *take_copies(cache, arrival, revision),
        ]

    stored = store(cache, arrival, held, revision, lift)
    if held and not stored:
        _log_again(cache, held)
    comment, cases = stored or held, []
    if isinstance(comment, Comment) and not arrival.silent and _is_due(comment, stored, revision):
        cases.append(case := Case.of(cache, comment, revision, "again" if held else "new"))
        if comment.parent_id and _awaits_parent(case):
            _wait(cache, comment.id, comment.parent_id)
    return [*cases, *_answer_waiting(cache, arrival.event.id, revision, stored=bool(stored))]


def _log_again(cache: Cache, held: Post) -> None:
    """What overtook an event may be on this worker's disk alone, from a batch that was aborted."""
    if isinstance(held, Comment):
        put_listed(cache, held)
    else:
        cache.put(held)


def _is_due(comment: Comment, stored: Comment | None, offset: int) -> bool:
    """The same text would lose its flag without its parent, so the last reading under it stands.

    Only a replay is decided, and only while that reading may never have been sent.
    """
    if comment.parent_erased_at is not None and not comment.parent_to_forget:
        return False
    if comment.has_lost_parent and comment.parent_read_at is not None:
        return offset <= comment.parent_read_at
    return stored is not None


def _awaits_parent(case: Case) -> bool:
    """A `parent_text` waits too, to learn whose it is."""
    seen = case.comment.parent_seen
    return case.status == "missing" or bool(seen and not seen.version)


def _wait(cache: Cache, reply_id: str, parent_id: str) -> None:
    waiting = cache.waiting_for(parent_id) or Waiting(id=parent_id)
    replies, turned_away = waiting.replies, waiting.turned_away
    if reply_id not in replies:
        if len(replies) < limits.WAITING_REPLIES:
            replies += (reply_id,)
        else:
            turned_away += 1
    cache.put(Waiting(id=parent_id, replies=replies, turned_away=turned_away))


def _answer_waiting(cache: Cache, parent_id: str, revision: int, *, stored: bool) -> list[Case]:
    waiting = cache.waiting_for(parent_id)
    if not waiting or not (
        waiting.answered_at == revision or (stored and waiting.answered_at is None)
    ):
        return []
    cache.put(waiting.model_copy(update={"answered_at": revision}))
    held = (as_it_stands(cache, reply_id) for reply_id in waiting.replies)
    replies = [each for each in held if isinstance(each, Comment) and each.parent_erased_at is None]
    cases = [
        Case.of(cache, put_for_deciding(cache, each, revision), revision, "parent_came")
        for each in replies
    ]
    return [case for case in cases if case.status != "missing"]
