"""Heat: the chance that an attack follows in a line of replies. It calls no encoder.

Each post gets a tension, which is linear in its scores, its stance and its words. Heat is a
logistic function of the line's mean tension, and of how its authors take turns.
"""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from ccc_core import limits
from ccc_core.model.own_line import logit
from ccc_core.model.scores import DECIMALS, Reading

WEIGHTS_FILE = Path(__file__).with_name("heat.json")

_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|[?!]")
# Each step up the line counts this much less, and a post of this many words counts half.
_DECAY, _HALF_SIZE = 0.8, 10
_USUAL_PAUSE_SECONDS = 3600

Clues = Mapping[str, float]


class Mood(BaseModel, frozen=True):
    """All that heat keeps of a post."""

    tension: float
    abuse: float
    size: int
    """Its number of different words."""


class Turn(NamedTuple):
    mood: Mood
    author: str | None
    written_at: datetime | None


Line = Sequence[Turn]
"""A post, and then its ancestors from the parent upward."""


class Heat(BaseModel, frozen=True):
    """The weights, as `ccc-model heat` writes them."""

    bias: float
    post: dict[str, float]
    line: dict[str, float]
    words: dict[str, float]

    def mood(self, text: str, reading: Reading) -> Mood | None:
        """None for a model that gives no stance, whose scores the weights were not fitted to."""
        if not (clues := post_clues(reading, len(words := words_of(text)))):
            return None
        worded = math.fsum(self.words.get(word, 0) for word in words) * word_value(len(words))
        tension = round(_weighed(clues, self.post) + worded, DECIMALS)
        return Mood(tension=tension, abuse=reading.scores.highest, size=len(words))

    def of(self, line: Line) -> float:
        tensions = zip(shares(line), (turn.mood.tension for turn in line), strict=True)
        total = self.bias + sum(share * tension for share, tension in tensions)
        return round(1 / (1 + math.exp(-total - _weighed(line_clues(line), self.line))), DECIMALS)


@cache
def built_in_heat() -> Heat:
    return Heat.model_validate_json(WEIGHTS_FILE.read_bytes())


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text[: limits.ANCESTOR_CHARS].lower().replace("’", "'")))


def word_value(size: int) -> float:
    return 1 / math.sqrt(size + 5)


def post_clues(reading: Reading, size: int) -> Clues:
    scores, stance = reading.scores, reading.stance
    if not (stance and scores.attributes and scores.abuse is not None):
        return {}
    chances = stance._asdict() | {
        "abuse": scores.highest,
        "toxicity": scores.toxicity or 0,
        "insult": scores.attributes.insult,
    }
    return {name: logit(chance) for name, chance in chances.items()} | {"size": math.log(size + 3)}


def line_clues(line: Line) -> Clues:
    """What is not known of authors and times counts as 0."""
    last, parent, above = (*(turn.author for turn in line), None, None)[:3]
    return {
        "worst": logit(max(turn.mood.abuse for turn in line)),
        "answers_back": bool(last and last == above != parent),
        "answers_self": bool(last and last == parent),
        "haste": _haste(*line[:2]) if len(line) > 1 else 0,
    }


def shares(line: Line) -> list[float]:
    """How much each post counts. They add up to 1, so the length of the line says nothing."""
    sizes = (turn.mood.size + 1 for turn in line)
    weights = [_DECAY**up * size / (size + _HALF_SIZE) for up, size in enumerate(sizes)]
    return [weight / sum(weights) for weight in weights]


def _haste(reply: Turn, parent: Turn) -> float:
    """From 1, for an answer at once, to −1."""
    if not (reply.written_at and parent.written_at and reply.written_at > parent.written_at):
        return 0
    pause = (reply.written_at - parent.written_at).total_seconds()
    return (_USUAL_PAUSE_SECONDS - pause) / (_USUAL_PAUSE_SECONDS + pause)


def _weighed(clues: Clues, weights: Mapping[str, float]) -> float:
    return sum(clue * weights[name] for name, clue in clues.items())
