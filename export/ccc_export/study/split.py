"""The paper's random 80/10/10 splits."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from ccc_core.errors import CccError
from ccc_export.data.example import Example, identity

_FEWEST_VALIDATION_POSTS = 5


class Split(NamedTuple):
    train: Sequence[Example]
    validation: Sequence[Example]
    test: Sequence[Example]
    toxicity: Sequence[Example]
    """Posts rated only alone, bar any that a system will be judged on."""


def random_split(posts: Sequence[Example], toxicity: Sequence[Example], seed: int) -> Split:
    """Copies of a text stay together, so that none is both learnt and tested."""
    texts = sorted({identity(post.text) for post in posts})
    random.Random(seed).shuffle(texts)
    tenth = {text: 10 * place // len(texts) for place, text in enumerate(texts)}
    held_out = {text for text in texts if tenth[text] >= 8}
    held_out |= {identity(post.text) for post in toxicity if post.part != "train"}
    split = Split(
        train=[post for post in posts if tenth[identity(post.text)] < 8],
        validation=[post for post in posts if tenth[identity(post.text)] == 8],
        test=[post for post in posts if tenth[identity(post.text)] == 9],
        toxicity=[post for post in toxicity if identity(post.text) not in held_out],
    )
    if len(split.validation) < _FEWEST_VALIDATION_POSTS:
        raise CccError(f"too few rated posts: a tenth must be {_FEWEST_VALIDATION_POSTS} or more")
    return split
