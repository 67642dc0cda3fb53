"""Gathers English texts for a bundle to label. None needs a label of its own."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ccc_core import limits
from ccc_export.data.corpus import CorpusPost
from ccc_export.data.splits import Split, identity


def learnable_texts(
    split: Split,
    corpus: Sequence[CorpusPost],
    unlabelled: Sequence[str],
    rows: Mapping[str, int],
    longest: int = limits.TEXT_CHARS,
) -> dict[str, list[str]]:
    """Posts and parents by source, shuffled, each once, and none that any file holds back."""
    found = defaultdict(list)
    found["rated"] = [text for post in split.train for text in (post.text, post.parent)]
    for post in split.toxicity:
        found["toxic" if post.approximate else "toxicity"].append(post.text)
    for row in corpus:
        if row.part == "train":
            found[row.source] += [row.text, row.parent]
    found["unlabelled"] = list(unlabelled)

    seen = held_out_texts(corpus) | {""}
    seen |= {identity(post.parent) for post in (*split.validation, *split.test)}
    texts = {}
    for source, posts in found.items():
        fresh = {identity(text): text for text in split.learnable(posts)}
        pool = [text for key, text in fresh.items() if key not in seen and len(text) <= longest]
        random.Random(source).shuffle(pool)
        texts[source] = pool[: rows.get(source)]
        seen |= set(map(identity, texts[source]))
    return texts


def held_out_texts(corpus: Sequence[CorpusPost]) -> set[str]:
    posts = [post for post in corpus if post.part != "train"]
    return {identity(text) for post in posts for text in (post.text, post.parent)}
