"""Chooses the posts on which a new head is judged: the latest threads that no head has seen."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ccc_core.errors import CccError
from ccc_core.learning.history import Precedent
from ccc_core.learning.measures import Mask
from ccc_core.routing.policy import lottery

_SHARE_OF_ALL, _MOST_OF_THE_NEW, _LARGEST_THREAD = 0.25, 0.5, 0.125
_FEWEST_OF_A_CLASS = 3


def held_back(judged: Sequence[Precedent], is_new: Mask) -> tuple[Mask, np.ndarray]:
    """Those posts, and the rank of each post's thread."""
    removed = [bool(each.judgement and each.judgement.removed) for each in judged]
    orders: list[Sequence[float]] = [
        [each.written_at.timestamp() for each in judged if each.written_at]
    ]
    if len(orders[0]) < len(judged):
        # The file may list all removed posts first, and then its order is not that of time.
        orders = [range(len(judged)), [lottery("held", each.case.comment.id) for each in judged]]
    wanted = int(min(len(judged) * _SHARE_OF_ALL, is_new.sum() * _MOST_OF_THE_NEW))
    for order in orders if wanted else ():
        ranks = _thread_ranks(judged, np.argsort(order, kind="stable"))
        later = is_new & (ranks >= np.sort(ranks[is_new])[-wanted])
        counts = Counter(zip(later.tolist(), removed, strict=True))
        if len(counts) == 4 and min(counts.values()) >= _FEWEST_OF_A_CLASS:
            return later, ranks
    if not is_new.all():
        raise CccError(f"too few labels: only {is_new.sum():,} are new to the present model")
    raise CccError(
        "too few labels: the latest quarter of the threads, on which the model is judged, and the "
        f"earlier ones each need {_FEWEST_OF_A_CLASS} removed posts and as many kept"
    )


def _thread_ranks(judged: Sequence[Precedent], order: np.ndarray) -> np.ndarray:
    """Threads go by their first post. A huge one, such as a chat's channel, is cut into parts."""
    longest = int(len(judged) * _LARGEST_THREAD)
    seen, ranks = Counter[str](), np.zeros(len(judged), int)
    parts: dict[tuple[str, int], int] = {}
    for at in order:
        thread = judged[at].case.comment.thread_id
        ranks[at] = parts.setdefault((thread, seen[thread] // longest), len(parts))
        seen[thread] += 1
    return ranks
