"""How a post stands toward the other people in its thread."""

import math
from typing import NamedTuple, Self

from ccc_core.model.runtime import Floats

# Where a post's embedding holds these logits, in a bundle of format 4.
COLUMNS = {"at_participant": 15, "mean_at_participant": 33, "mean_agrees": 29, "mean_objects": 30}


class Stance(NamedTuple):
    """Chances. All but the first are means over the post's sentences."""

    attacks: float
    """That its worst sentence is hostile to someone who takes part, and not to anyone absent."""
    hostile: float
    agrees: float
    objects: float

    @classmethod
    def of(cls, embedding: Floats) -> Self:
        logits = embedding.tolist()
        return cls(*((1 + math.tanh(logits[at] / 2)) / 2 for at in COLUMNS.values()))
