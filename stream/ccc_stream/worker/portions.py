"""Bounds scoring by the text that it reads.

A record's own size is no guide: one short parent that comes late has up to 100 waiting replies
scored again, and each may be huge.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from ccc_core.threads.case import Case
from ccc_core.threads.join import Step

T = TypeVar("T")

# A batch takes no further event once it has this much to score.
BATCH_CHARS = 2**18
# Between portions a worker shows that it is alive, and can give its batch back.
PORTION_CHARS = 2**14
_CHARS_FOR_ANY_POST = 100


def chars_to_score(step: Step) -> int:
    if not isinstance(step, Case):
        return 0
    parent_chars = sum(len(parent.text) for parent in step.read_under[:1])
    return _CHARS_FOR_ANY_POST + len(step.comment.text) + parent_chars


def portions(
    items: Iterable[T], chars_of: Callable[[Any], int] = chars_to_score
) -> Iterator[list[T]]:
    """Steps, or parcels of them, in order. One that is larger than a portion goes alone."""
    portion: list[T] = []
    chars = 0
    for item in items:
        if portion and chars + chars_of(item) > PORTION_CHARS:
            yield portion
            portion, chars = [], 0
        portion.append(item)
        chars += chars_of(item)
    if portion:
        yield portion
