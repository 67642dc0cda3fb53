"""Gathers the single posts that the encoder may learn from, by source."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence

from ccc_export.data.corpus import CorpusPost
from ccc_export.data.english import held_out_texts
from ccc_export.data.splits import Split, identity
from ccc_export.thread.labels import posts_alone
from ccc_export.thread.objective import MADE_UP, RATED, TOXICITY, UNLABELLED, Post
from ccc_export.training.recipe import Recipe

# Time goes by the token and a label comes by the post, so short posts teach most.
_LONGEST_CORPUS_POST = 260
_LONGEST_TOXICITY_POST = 520


def gather(
    split: Split, corpus: Sequence[CorpusPost], unlabelled: Sequence[str], recipe: Recipe
) -> dict[str, list[Post]]:
    """No text that any file holds back is among them."""
    held_out = held_out_texts(corpus)
    borrowed = split.learnable_toxicity()
    toxicity = {post.text: post.toxicity for post in borrowed}
    pools: dict[str, dict[str, Post]] = defaultdict(dict)
    for rated in split.train:
        labels = {"toxicity": rated.s_oc} | {
            name: float(getattr(rated, name)) for name in ("delta", "s_ic", "sensitive", "flip")
        }
        # Full weights would let a few bland posts dominate a batch.
        pools[RATED][rated.text] = Post(rated.text, labels, math.sqrt(rated.weight))
    for post in borrowed:
        if not post.approximate and len(post.text) <= _LONGEST_TOXICITY_POST:
            pools[TOXICITY][post.text] = Post(post.text, {"toxicity": post.toxicity})
    for row in corpus:
        for text, known in posts_alone(row):
            if row.part == "train" and len(text) <= _LONGEST_CORPUS_POST:
                elsewhere = {"toxicity": toxicity[text]} if text in toxicity else {}
                earlier = pools[row.source].get(text, Post(text, {})).labels
                pools[row.source][text] = Post(text, {**elsewhere, **known, **earlier})
    for text in unlabelled:
        pools[UNLABELLED][text] = Post(text, {})

    def learnable(source: str) -> list[Post]:
        pool, rng = pools[source], random.Random(recipe.seed)
        posts = [pool[text] for text in split.learnable(pool) if identity(text) not in held_out]
        rng.shuffle(posts)
        # Threats are rare, so none is left out when there is time for only some of a source.
        posts.sort(key=lambda post: not post.labels.get("threat"))
        del posts[recipe.corpus_rows[source] * recipe.epochs :]
        return rng.sample(posts, len(posts))

    return {source: learnable(source) for source in recipe.corpus_rows if source not in MADE_UP}
