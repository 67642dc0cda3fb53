"""What a head learns from: the judged posts, and stand-ins for those that nobody was shown."""

from collections.abc import Iterable, Sequence

import numpy as np

from ccc_core.learning.fitting import Lesson
from ccc_core.learning.history import Precedent
from ccc_core.model import OnnxScorer
from ccc_core.model.own_line import Clues

_FLAGGED = 0.5
_FEWEST_UNJUDGED, _LOWEST_FLAG_RATE = 30, 0.02
# Posts differ from their parents, so only a far larger shortfall shows that flags were picked.
_TOLERATED_SHORTFALL = 3


def lessons_from(judged: Iterable[Precedent], scorer: OnnxScorer) -> list[Lesson]:
    return [
        Lesson(_clues(each, scorer), _community(each), each.judgement.removed, each.weight)
        for each in judged
        if each.judgement
    ]


def anchors_for(
    lessons: Sequence[Lesson], posts: Sequence[Precedent], scorer: OnnxScorer
) -> list[Lesson]:
    """Calm posts that nobody judged, weighted to fill the gap that judging only flags leaves.

    They are the file's other posts, and the parents. Samples' weights narrow the gap.
    """
    flagged = sum(each.weight for each in lessons if _is_flagged(each.clues))
    allowed = sum(each.weight for each in lessons) - flagged
    if _shortfall(flagged, allowed, _LOWEST_FLAG_RATE) <= 0:
        return []
    judged = {each.case.post.own for each in posts if each.judgement}
    texts = {
        text: _community(each)
        for each in posts
        for text in (each.case.post.own, each.case.parent)
        if text and text not in judged
    }
    latest = list(texts.items())[-len(lessons) // 2 :]
    unjudged = [(scorer.clues(text), community) for text, community in latest]
    calm = [(clues, community) for clues, community in unjudged if not _is_flagged(clues)]
    if len(calm) < _FEWEST_UNJUDGED:
        return []
    rate = max(1 - len(calm) / len(unjudged), _LOWEST_FLAG_RATE)
    if (weight := _shortfall(flagged, allowed, rate) / len(calm)) <= 0:
        return []
    return [Lesson(c, name, c.reading.scores.in_thread, weight, is_anchor=True) for c, name in calm]


def tempered(lessons: Sequence[Lesson]) -> list[Lesson]:
    """One sample that stands for a hundred posts is still one verdict, and may be wrong."""
    lightest = np.min([each.weight for each in lessons if not each.is_anchor])
    return [each._replace(weight=(each.weight / lightest) ** 0.5) for each in lessons]


def _shortfall(flagged: float, allowed: float, flag_rate: float) -> float:
    return flagged * (1 - flag_rate) / flag_rate / _TOLERATED_SHORTFALL - allowed


def _clues(post: Precedent, scorer: OnnxScorer) -> Clues:
    """As in routing, a quoted passage is a parent too, and the worse reading counts."""
    own, parents = post.case.post.own, filter(None, (post.case.parent, post.case.post.quoted))
    readings = [scorer.clues(own, each) for each in parents] or [scorer.clues(own)]
    return max(readings, key=lambda each: each.reading.scores.in_thread)


def _community(post: Precedent) -> str:
    return (post.case.comment.community or "").casefold()


def _is_flagged(clues: Clues) -> bool:
    return clues.reading.scores.highest >= _FLAGGED
