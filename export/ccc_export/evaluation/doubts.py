"""Finds the posts whose labels would teach a model most."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ccc_core.events.event import Markup
from ccc_core.model.scores import Scorer
from ccc_export.data.example import Example, digest
from ccc_export.data.reader import read_examples
from ccc_export.progress import with_progress

_VERDICTS = ("abuse", "removed", "in_context", "toxicity", "identity_attack")


def doubts(
    scorer: Scorer, paths: Sequence[Path], markup: Markup, top: int
) -> Iterator[dict[str, object]]:
    """Of each file's training posts, those that the model is most wrong or most unsure about."""
    for path in paths:
        examples = read_examples(path, markup)
        posts = {digest(each.text): each for each in examples if each.part == "train"}
        paced = with_progress(list(posts), path.name)
        scores = {key: scorer.read(posts[key].text).scores.alone or 0 for key in paced}
        for key in sorted(posts, key=lambda key: -doubt(posts[key], scores[key]))[:top]:
            post = posts[key]
            yield {"digest": key, "text": post.text, "parent": post.parent, "abuse": scores[key]}


def doubt(post: Example, abuse: float) -> float:
    """From 0 to 1. With no verdict to contradict, a flag is worth checking as well."""
    unsure = 1 - abs(2 * abuse - 1)
    verdict = next((post.labels[name] for name in _VERDICTS if name in post.labels), 0)
    return max(unsure, abs(abuse - verdict))
