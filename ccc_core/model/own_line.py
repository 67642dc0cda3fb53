"""A forum's own line: a linear head that moves `abuse` and `in_context`, and no other score.

It reads what every post has, also one that the first reading cleared: the post head's features,
the post's tokens, and the parent's features.
"""

import io
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ccc_core.model.runtime import Floats
from ccc_core.model.scores import AGGRAVATING, DECIMALS, Reading, Scores

BUCKETS = 2**18
Terms = NDArray[np.int64]

_MIXER, _FIRST_PAIR = 40_503, 2**16
# No score is ever quite 1, so a threshold of 1 turns a rule off.
_SUREST = 9.0
# Over this many logits below the calmest posts that it was shown, the head's say fades to none.
_FADING = 1.5
# Between these scores for `threat`, a post goes from being free to keeping all of its score.
_THREAT_FROM, _THREAT_TO = 0.03, 0.1
_LIKELY = 0.5


class Clues(NamedTuple):
    """All that a head reads of a post."""

    reading: Reading
    """As the model gives it with no head."""
    features: Floats
    terms: Terms
    parent: Floats | None


@dataclass(frozen=True)
class OwnLine:
    post: Floats
    parent: Floats
    words: Floats
    """A weight for each of `BUCKETS`."""
    slope: float
    bias: float
    reply_bias: float
    shown_from: float
    """The logit below which it was shown next to no post."""
    communities: Mapping[str, float]
    learnt_from: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(0, np.uint32))
    """A checksum of each post, so that the head is never judged on one of them."""

    @classmethod
    def load(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content)) as held:
            shifts = dict(zip(held["communities"].tolist(), held["shifts"].tolist(), strict=True))
            slope, bias, reply_bias, shown_from = held["scalars"].tolist()
            weights = held["post"], held["parent"], held["words"]
            return cls(*weights, slope, bias, reply_bias, shown_from, shifts, held["learnt_from"])

    def dump(self) -> bytes:
        np.savez_compressed(
            file := io.BytesIO(),
            post=self.post,
            parent=self.parent,
            words=self.words,
            learnt_from=self.learnt_from,
            scalars=[self.slope, self.bias, self.reply_bias, self.shown_from],
            communities=np.array(list(self.communities), str),
            shifts=list(self.communities.values()),
        )
        return file.getvalue()

    def lean(self, features: Floats, terms: Terms) -> float:
        """What a post's own content adds to its logit."""
        words = self.words[terms].sum() * term_value(terms)
        return float(self.bias + features @ self.post + words)

    def redraw(self, reading: Reading, lean: float, parent: Floats | None) -> Reading:
        under = 0 if parent is None else self.reply_bias + float(parent @ self.parent)
        in_community = partial(self._moved, reading, lean, under)
        return reading._replace(
            scores=in_community(None), by_community=in_community if self.communities else None
        )

    def _moved(self, reading: Reading, lean: float, under: float, community: str | None) -> Scores:
        scores = reading.scores
        lean += self.communities.get((community or "").casefold(), 0)
        moved = {"abuse": self._chance(scores.abuse or 0, lean, scores)}
        if scores.in_context is not None:
            # To cheer abuse, or to wish a people ill, is hate that no attribute of the reply shows.
            kept = min(scores.in_context, _LIKELY) if reading.evidence in AGGRAVATING else 0
            moved["in_context"] = max(self._chance(scores.in_context, lean + under, scores), kept)
        return scores.model_copy(update=moved)

    def _chance(self, was: float, lean: float, scores: Scores) -> float:
        before = logit(was)
        say = min(max((before - self.shown_from) / _FADING + 1, 0), 1)
        after = min(max(before + say * (self.slope * before + lean), -_SUREST), _SUREST)
        return round(
            max(chance := 1 / (1 + math.exp(-after)), _floor(was, chance, scores)), DECIMALS
        )


def _floor(was: float, chance: float, scores: Scores) -> float:
    """A threat keeps its score. Hate stays over the default line, in the forum's own order."""
    if not (harms := scores.attributes):
        return 0
    share = (harms.threat - _THREAT_FROM) / (_THREAT_TO - _THREAT_FROM)
    is_hate = harms.identity_attack >= _LIKELY and was >= _LIKELY
    return max(was * min(share, 1), _LIKELY + (1 - _LIKELY) * chance**2 if is_hate else 0)


def logit(chance: float) -> float:
    edge = 1 / (1 + math.exp(_SUREST))
    chance = min(max(chance, edge), 1 - edge)
    return math.log(chance / (1 - chance))


def terms_of(sentences: Iterable[list[int]]) -> Terms:
    """The buckets of a post's tokens and token pairs, each once."""
    ids = np.concatenate(list(sentences))
    pairs = (ids[:-1] * _MIXER + ids[1:]) % (BUCKETS - _FIRST_PAIR) + _FIRST_PAIR
    return np.unique(np.concatenate([ids % _FIRST_PAIR, pairs]))


def term_value(terms: Terms) -> float:
    """It falls slowly with length, so that one telling word still counts in a long post."""
    return float(len(terms) ** -0.25)
