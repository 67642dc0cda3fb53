"""A post with whatever is known about it, and the part of the data that it belongs to."""

import hashlib
import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ccc_core.events.languages import ENGLISH

Part = Literal["train", "validation", "test"]
Labels = Mapping[str, float]

TEST_SHARE, VALIDATION_SHARE = 0.23, 0.15
# A quarter of CCC sits exactly on the bound, where rounding alone would pick the side.
MARGIN = 1e-9
# The chance that a moderator acts, for each digit that `abuse` may be in a file.
CHANCES = (0, 0.03, 0.12, 0.35, 0.55, 0.72, 0.85, 0.95, 1, 1)


class Ratings(NamedTuple):
    """Each is 0 (not toxic), 0.5 (unsure) or 1 (toxic), given without and with the parent."""

    alone: tuple[float, ...]
    in_context: tuple[float, ...]

    def labels(self) -> Labels:
        """The paper's quantities. Its s_oc is `toxicity`."""
        s_oc, s_ic = map(statistics.fmean, self)
        return {
            "toxicity": s_oc,
            "s_ic": s_ic,
            "delta": s_oc - s_ic,
            "sensitivity": float(abs(s_oc - s_ic) > sum(map(_standard_error, self)) + MARGIN),
            "flip": float((s_oc > 0.5) != (s_ic > 0.5)),
        }


@dataclass(frozen=True)
class Example:
    text: str
    """The author's own words, as a worker would read them."""
    labels: Labels = field(default_factory=dict)
    """From 0 to 1, but for `delta`. An absent label is unknown, not 0."""
    parent: str = ""
    offending: tuple[str, ...] | None = None
    """The passages that offend, where that is known."""
    source: str = ""
    part: Part = "train"
    weight: float = 1.0
    """How many posts of the forum it stands for."""
    language: str = ENGLISH
    kind: str = ""
    ratings: Ratings | None = None


def identity(text: str) -> str:
    """Copies of a post that differ only in case or spacing count as the same post."""
    return " ".join(text.casefold().split())


def digest(text: str) -> str:
    return hashlib.sha256(identity(text).encode()).hexdigest()[:16]


def draw(text: str) -> float:
    """A number in [0, 1) that is always the same for this text."""
    return int(digest(text), 16) / 2**64


def draw_part(text: str) -> Part:
    """From the text alone, so that no new file, order or seed moves a test post into training."""
    if draw(text) < TEST_SHARE:
        return "test"
    return "validation" if draw(text) < TEST_SHARE + VALIDATION_SHARE else "train"


def _standard_error(ratings: tuple[float, ...]) -> float:
    """A lone rating is taken at its word, so a change of verdict makes its post sensitive."""
    return statistics.stdev(ratings) / math.sqrt(len(ratings)) if len(ratings) > 1 else 0
