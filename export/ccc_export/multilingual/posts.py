"""What the multilingual ladder learns from: rated posts, written lines, and a teacher's answers."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ccc_core.events.languages import ENGLISH
from ccc_core.text.spans import sentences
from ccc_export.data.corpus import CorpusPost
from ccc_export.data.english import held_out_texts
from ccc_export.data.splits import identity
from ccc_export.data.written import Written
from ccc_export.ladder.states import Tapped
from ccc_export.thread.labels import WRITTEN_LABELS, Labels, completed
from ccc_export.thread.objective import Post
from ccc_export.thread.outputs import OUTPUTS

# A source that rates only hate leaves open whether the rest is toxic. Most of it is not.
_TOXICITY_OF_NO_HATE = 0.1
_SHORT_SENTENCE = range(8, 90)


def rated_posts(corpus: Sequence[CorpusPost], rows: Mapping[str, int]) -> dict[str, list[Post]]:
    """The training posts in other languages than English, by source."""
    held_out, pools = held_out_texts(corpus), defaultdict(list)
    for post in corpus:
        if post.language != ENGLISH and identity(post.text) not in held_out:
            labels = dict(completed(post.text, post.labels))
            if "toxicity" not in labels and labels.get("identity_attack") == 0:
                labels["toxicity"] = _TOXICITY_OF_NO_HATE
            pools[post.source].append(Post(post.text, labels))
    for source, pool in pools.items():
        random.Random(source).shuffle(pool)
    return {source: pool[: rows.get(source)] for source, pool in pools.items()}


def calm_sentences(posts: Sequence[Post]) -> list[Post]:
    """Most short posts in the sources are abusive, and a ladder would learn to fear shortness."""
    found = {
        text: Post(text, post.labels)
        for post in posts
        if post.labels.get("toxicity") == 0
        for span in sentences(post.text)
        if len(text := span.text.strip()) in _SHORT_SENTENCE
    }
    return list(found.values())


def written_posts(language: str) -> list[Post]:
    written, rng = Written("train", language), random.Random(0)
    return [
        Post(text, labels)
        for kind, labels in WRITTEN_LABELS.items()
        for text in written.posts(kind, rng)
    ]


def taught_labels(window: Tapped) -> Labels:
    """All that the teacher says of a post: its calibrated scores, and else its raw outputs."""
    answers = window.answers
    raw = dict(zip(OUTPUTS, answers["embedding"].sigmoid().tolist(), strict=False))
    names = {"delta": "delta", "sensitive": "sensitivity", "toxicity": "toxicity"}
    return raw | {label: answers[score].item() for label, score in names.items()}
