"""The posts that the exits learn from, and those on which their bar is set."""

import random
from collections.abc import Sequence

from ccc_export.data.corpus import CorpusPost
from ccc_export.data.splits import Split, part_of
from ccc_export.data.written import Written
from ccc_export.thread.labels import WRITTEN_LABELS

_REMARK_CHARS = 110
_DISGUISED_SHARE, _BURIED_SHARE = 0.03, 0.012
_LEET = str.maketrans("aeios", "43105")


def made_up(texts: Sequence[str], calm: Sequence[str]) -> dict[str, list[str]]:
    """What real posts seldom hold, and what an author who wants to slip past would write."""
    rng, written = random.Random(0), Written("train")
    lines = [text for kind in WRITTEN_LABELS for text in written.posts(kind, rng)]
    remarks = [text for text in (*lines, *texts) if len(text) <= _REMARK_CHARS and text.split()]

    def some(share: float) -> list[str]:
        return rng.choices(remarks, k=round(share * len(texts)))

    return {
        "written": lines,
        "disguised": [_disguised(remark, rng) for remark in some(_DISGUISED_SHARE)],
        "buried": [_buried(remark, calm, rng) for remark in some(_BURIED_SHARE) if calm],
    }


def natural_validation(
    split: Split, corpus: Sequence[CorpusPost], natural: Sequence[str]
) -> list[str]:
    """Held-back posts that are toxic at a forum's own rate."""
    return [
        *(post.text for post in split.toxicity if part_of(post) == "validation"),
        *(post.text for post in corpus if post.source in natural and post.part == "validation"),
    ]


def _disguised(remark: str, rng: random.Random) -> str:
    words = remark.split()
    for place in rng.sample(range(len(words)), max(1, len(words) // 4)):
        word = words[place]
        at = rng.randrange(len(word))
        words[place] = rng.choice(
            [
                word.translate(_LEET),
                word[:at] + "*" + word[at + 1 :],
                word[:at] + word[at + 1 :],
                word[:at] + word[at] * 3 + word[at:],
                word[:at] + " " + word[at:],
                ".".join(word),
            ]
        )
    return " ".join(words)


def _buried(remark: str, calm: Sequence[str], rng: random.Random) -> str:
    words = " ".join(rng.choices(calm, k=8)).split()[: rng.randint(30, 150)]
    words.insert(rng.choice([0, len(words), rng.randint(0, len(words))]), remark)
    return " ".join(words)
