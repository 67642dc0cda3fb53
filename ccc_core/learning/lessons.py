"""What a head learns from: the judged posts, and stand-ins for those that nobody was shown."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ccc_core.learning.fitting import Lesson
from ccc_core.learning.history import Past, Precedent
from ccc_core.model import OnnxScorer
from ccc_core.model.own_line import Clues

_FLAGGED = 0.5
_FEWEST_UNJUDGED, _LOWEST_FLAG_RATE = 30, 0.02
# Posts differ from their parents, so only a far larger shortfall shows that flags were picked.
_TOLERATED_SHORTFALL = 3


class Unshown(NamedTuple):
    """How to keep a head true to the posts that moderators were never shown."""

    anchors: Sequence[Lesson] = ()
    is_blind: bool = False
    """Nothing stands for them, so the head gets no say on calm posts."""


def lessons_from(judged: Iterable[Precedent], scorer: OnnxScorer) -> list[Lesson]:
    return [
        Lesson(_clues(each, scorer), _community(each), each.judgement.removed, each.weight)
        for each in judged
        if each.judgement
    ]


def unshown(lessons: Sequence[Lesson], past: Past, scorer: OnnxScorer) -> Unshown:
    """Where mostly flags were judged, the file's other posts and the parents stand for the rest.

    Otherwise a few reported posts would teach that every calm post is abuse.
    """
    flagged = sum(each.weight for each in lessons if _is_flagged(each.clues))
    allowed = sum(each.weight for each in lessons) - flagged
    tolerance = 1 if past.are_verdicts else _TOLERATED_SHORTFALL

    def shortfall(flag_rate: float) -> float:
        return flagged * (1 - flag_rate) / flag_rate / tolerance - allowed

    if shortfall(_LOWEST_FLAG_RATE) <= 0 and not past.are_verdicts:
        return Unshown()
    texts = list(_unjudged(past.posts).items())[-len(lessons) // 2 :]
    others = [(scorer.clues(text), community) for text, community in texts]
    calm = [(clues, community) for clues, community in others if not _is_flagged(clues)]
    lacks_sample = past.are_verdicts and len({each.weight for each in lessons}) == 1
    if len(calm) < _FEWEST_UNJUDGED:
        return Unshown(is_blind=flagged > _TOLERATED_SHORTFALL * allowed or lacks_sample)
    weight = shortfall(max(1 - len(calm) / len(others), _LOWEST_FLAG_RATE)) / len(calm)
    if weight <= 0:
        return Unshown(is_blind=lacks_sample)
    return Unshown(
        [Lesson(each, name, each.reading.scores.in_thread, weight, True) for each, name in calm]
    )


def tempered(lessons: Sequence[Lesson]) -> list[Lesson]:
    """A sample that stands for a hundred posts is still one verdict, and counts as ten.

    All allowed posts are lightened alike, so the share of them that was removed stays true.
    """
    weights = [each.weight for each in lessons if not each.is_anchor]
    lightest, factor = min(weights), (min(weights) / max(weights)) ** 0.5
    return [
        each._replace(weight=each.weight / lightest * (1 if _is_flagged(each.clues) else factor))
        for each in lessons
    ]


def _unjudged(posts: Sequence[Precedent]) -> dict[str, str]:
    """Each text with its community."""
    judged = {each.case.post.own for each in posts if each.judgement}
    return {
        text: _community(each)
        for each in posts
        for text in (each.case.post.own, each.case.parent)
        if text and text not in judged
    }


def _clues(post: Precedent, scorer: OnnxScorer) -> Clues:
    """As in routing, a quoted passage is a parent too, and the worse reading counts."""
    own, parents = post.case.post.own, filter(None, (post.case.parent, post.case.post.quoted))
    readings = [scorer.clues(own, each) for each in parents] or [scorer.clues(own)]
    return max(readings, key=lambda each: each.reading.scores.in_thread)


def _community(post: Precedent) -> str:
    return (post.case.comment.community or "").casefold()


def _is_flagged(clues: Clues) -> bool:
    return clues.reading.scores.highest >= _FLAGGED
