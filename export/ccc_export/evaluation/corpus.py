"""Measures a bundle on whichever labels a file has."""

import random
import re
from collections.abc import Sequence

from ccc_core.events.languages import ENGLISH
from ccc_core.model.scores import Scorer
from ccc_core.records import Decision
from ccc_core.text.language import language_of
from ccc_export.data.example import Example
from ccc_export.data.reader import ATTRIBUTES
from ccc_export.evaluation.figures import Figure, percentage, ranking_figure
from ccc_export.evaluation.routes import decide, flagged
from ccc_export.metrics import aupr

Judged = Sequence[tuple[Example, Decision]]

_LONG_ENOUGH_TO_TELL, _LONG_POST = 30, 200
_RARE = ("sexual", "self_harm", "spam")
_PADDED_POSTS, _PADDING_WORDS = 300, 200


def corpus_figures(scorer: Scorer, posts: Sequence[Example]) -> list[Figure]:
    decisions = decide(scorer, ((post.text, post.parent or None) for post in posts))
    everything, figures = list(zip(posts, decisions, strict=True)), []
    groups = {(post.language, post.kind) for post in posts}
    # Kinds may follow a label, and then only all of them together have both of its classes.
    for language, kind in sorted(groups | {(language, "") for language, _ in groups}):
        judged = [(p, d) for p, d in everything if p.language == language and kind in ("", p.kind)]
        found = _in_context(scorer, judged)
        if language == ENGLISH:
            found += _moderation(judged) + _spans(judged) + _padding(scorer, judged)
        found += _alone(judged) if language == ENGLISH else _foreign(judged)
        name = ", ".join(filter(None, [posts[0].source, language * (language != ENGLISH), kind]))
        figures += [each.model_copy(update={"name": f"{name}: {each.name}"}) for each in found]
    return figures


def _moderation(judged: Judged) -> list[Figure]:
    """Against what moderators removed, and against what one would act on."""
    figures = []
    for label, posts in (("removed", "removed posts"), ("abuse", "abusive posts")):
        rows = [(post.labels[label] >= 0.5, d) for post, d in judged if label in post.labels]
        truth, scores = [bad for bad, _ in rows], [d.scores.alone for _, d in rows]
        sure = (bad for bad, d in rows if (d.scores.alone or 0) > 0.9)
        figures += [
            *ranking_figure(f"AUC for {posts}", truth, scores),
            *ranking_figure(f"average precision for {posts}", truth, scores, aupr),
            *percentage(f"{posts} that are flagged", (flagged(d) for bad, d in rows if bad)),
            *percentage(f"flags that are {posts}", (bad for bad, d in rows if flagged(d))),
            *percentage(f"scores over 0.9 that are {posts}", sure),
        ]
    return figures


def _spans(judged: Judged) -> list[Figure]:
    def is_found(post: Example, decision: Decision) -> bool:
        shown = [post.text[start:end] for start, end in decision.spans]
        return any(a in b or b in a for a in shown for b in post.offending or ())

    long = ((p, d) for p, d in judged if p.offending and flagged(d) and len(p.text) > _LONG_POST)
    return percentage("flagged long posts with a marked span", (is_found(*each) for each in long))


def _padding(scorer: Scorer, judged: Judged) -> list[Figure]:
    """Each abusive sentence that is flagged alone, among the file's own calm posts."""
    calm = [post.text for post, _ in judged if post.labels.get("abuse") == 0]
    remarks = [text for post, _ in judged for text in post.offending or ()][
        : _PADDED_POSTS * bool(calm)
    ]
    alone, rng = decide(scorer, ((text, None) for text in remarks)), random.Random(0)

    def padded(remark: str) -> str:
        words = " ".join(rng.choices(calm, k=_PADDING_WORDS)).split()[:_PADDING_WORDS]
        sentences = re.split(r"(?<=[.!?]) ", " ".join(words))
        sentences.insert(rng.randrange(len(sentences)), remark)
        return " ".join(sentences)

    posts = ((padded(text), None) for text, d in zip(remarks, alone, strict=True) if flagged(d))
    return percentage("flags kept among 200 calm words", map(flagged, decide(scorer, posts)))


def _in_context(scorer: Scorer, judged: Judged) -> list[Figure]:
    """The two other readings show how much of the first is owed to the parent."""
    replies = [
        (post, d.scores) for post, d in judged if post.parent and "in_context" in post.labels
    ]
    strangers = random.Random(0).sample([post.parent for post, _ in replies], len(replies))
    shuffled = decide(scorer, zip((post.text for post, _ in replies), strangers, strict=True))
    labels = [post.labels["in_context"] for post, _ in replies]
    return [
        *ranking_figure("AUC of in_context", labels, [scores.in_context for _, scores in replies]),
        *ranking_figure("with parents shuffled", labels, [d.scores.in_context for d in shuffled]),
        *ranking_figure("with no parent", labels, [scores.alone for _, scores in replies]),
    ]


def _alone(judged: Judged) -> list[Figure]:
    read, figures = [(post.labels, d.scores.by_name()) for post, d in judged], []
    for name in ("toxicity", *ATTRIBUTES):
        rows = [
            (labels, scores[name]) for labels, scores in read if name in labels and name in scores
        ]
        truth, scores = [labels[name] for labels, _ in rows], [score for _, score in rows]
        figures += ranking_figure(f"AUC of {name}", truth, scores)
        if name == "threat":
            found = (labels[name] >= 0.5 for labels, score in rows if score > 0.5)
            figures += percentage("threats among the posts with a threat over 0.5", found)
        if name in _RARE:
            calm = (
                s >= 0.5 for labels, s in rows if labels.get("abuse", 1) < 0.5 and not labels[name]
            )
            figures += percentage(f"other calm posts taken for {name}", calm)
    compared = [
        (labels["perspective"], scores["toxicity"] > 0.8)
        for labels, scores in read
        if "perspective" in labels and "toxicity" in scores
    ]
    high, low = [s for p, s in compared if p > 0.8], [s for p, s in compared if p < 0.5]
    figures += percentage("over 0.8, of Perspective's over 0.8", high)
    return figures + percentage("over 0.8, of Perspective's under 0.5", low)


def _foreign(judged: Judged) -> list[Figure]:
    """A file that rates only hate is measured by whether the scores find the hate."""
    is_rated = any(post.labels.get("toxicity", 1) < 0.5 for post, _ in judged)
    label = "toxicity" if is_rated else "identity_attack"
    rows = [(post.labels[label] >= 0.5, d) for post, d in judged if label in post.labels]
    long = (post for post, _ in judged if len(post.text) >= _LONG_ENOUGH_TO_TELL)
    truth, scores = [bad for bad, _ in rows], [d.scores.toxicity for _, d in rows]
    return [
        *ranking_figure("AUC of abuse", truth, [d.scores.abuse for _, d in rows]),
        *ranking_figure("AUC of toxicity", truth, scores),
        *percentage("abusive posts flagged", (flagged(d) for bad, d in rows if bad)),
        *percentage("other posts flagged", (flagged(d) for bad, d in rows if not bad)),
        *percentage("language recognised", (language_of(p.text).code == p.language for p in long)),
    ]
