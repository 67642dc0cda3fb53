"""Several authors who are hostile to one person in a thread, within a short time.

A partition keeps the latest answers to each person, calm ones too, so that a few rude replies among
many friendly ones make no pile-on.
"""

import re
from typing import NamedTuple

from ccc_core import limits
from ccc_core.events.envelope import Place
from ccc_core.model.scores import Reading
from ccc_core.records.decisions import fingerprint
from ccc_core.threads.cache import Cache
from ccc_core.threads.case import Case
from ccc_core.threads.entries import Answer, Answers, Comment, Note
from ccc_core.threads.erased import as_it_stands, author_of
from ccc_core.threads.truncation import came_before

_MENTION = re.compile(r"(?<![\w@/])@(\w[\w.-]{0,63}\w)")
# The least share of a post's chance of abuse that has to be aimed at someone who takes part.
_AIMED = 0.08
# Each author's worst post counts, and together they must make an attack likelier than not.
_LEAST_SUM = 0.5


class Bar(NamedTuple):
    hostility: float
    authors: int
    seconds: float


def target_of(case: Case, reading: Reading, parent_note: Note | None) -> str | None:
    """A key for whom the post answers in this thread, unless that is its own author."""
    own, parent = case.post.own, case.ancestors[0].cached if case.ancestors else None
    mention = _MENTION.search(own, 0, limits.ANCESTOR_CHARS)

    def key(name: str) -> str:
        return fingerprint(case.comment.thread_id, name.casefold())[:16]

    if reading.evidence == "agrees_with_abuse" and parent_note and parent_note.target:
        target = parent_note.target
    elif mention and not (parent and own[: mention.start()].strip()):
        target = key(mention[1])
    elif parent:
        target = key(parent.author or f"the author of {parent.id}")
    else:
        return None
    return None if target == key(case.comment.author or "") else target


def answer_of(comment: Comment, reading: Reading, bar: Bar) -> Answer | None:
    """Posts with no author cannot be told from one person's. Older bundles give no stance."""
    if not ((author := author_of(comment)) and reading.stance):
        return None
    chance, version = reading.scores.in_thread, comment.version
    is_aimed = reading.stance.attacks >= _AIMED * (reading.scores.alone or 0)
    is_hostile = chance >= bar.hostility and is_aimed and reading.evidence != "objects_to_abuse"
    at = version.written_at.timestamp() if version.written_at else version.position[0] / 1000
    return Answer(id=comment.id, author=author, at=at, hostility=chance if is_hostile else 0)


def add_answer(cache: Cache, target: str, answer: Answer) -> None:
    posts = (*_others(cache, target, answer.id), answer)
    cache.put(Answers(id=target, posts=posts[-limits.PILE_ON_POSTS :]))


def remove_answer(cache: Cache, target: str, comment_id: str) -> None:
    cache.put(Answers(id=target, posts=_others(cache, target, comment_id)))


def pile_around(cache: Cache, target: str, newest: Answer, place: Place, bar: Bar) -> list[str]:
    """The posts of the pile-on that this answer makes or joins, if it does."""
    if not newest.hostility:
        return []
    near = (each for each in cache.answers(target).posts if abs(each.at - newest.at) <= bar.seconds)
    recent = [each for each in near if each.id == newest.id or _stood_at(cache, each.id, place)]
    worst: dict[str, float] = {}
    for each in recent:
        worst[each.author] = max(worst.get(each.author, 0), each.hostility)
    hostile = [chance for chance in worst.values() if chance]
    if len(hostile) < max(bar.authors, len(worst) / 2) or sum(hostile) < _LEAST_SUM:
        return []
    return [each.id for each in recent if each.hostility]


def _others(cache: Cache, target: str, comment_id: str) -> tuple[Answer, ...]:
    return tuple(each for each in cache.answers(target).posts if each.id != comment_id)


def _stood_at(cache: Cache, comment_id: str, place: Place) -> bool:
    """The join may have applied later deletes, and an erasure's pages may not have come yet."""
    held = as_it_stands(cache, comment_id)
    if not isinstance(held, Comment):
        return bool(held and not held.place.precedes(place))
    last = cache.truncated()
    return not (last and came_before(held, last.place) and last.place.precedes(place))
