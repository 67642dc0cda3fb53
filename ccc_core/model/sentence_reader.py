"""Reads a post sentence by sentence, then as a whole, then under its parent."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ccc_core import limits
from ccc_core.model.manifest import CutOffs, Output
from ccc_core.model.recent import RecentPosts
from ccc_core.model.runtime import Floats, Runnable
from ccc_core.model.scores import AGGRAVATING, DECIMALS, MITIGATING, Reading, Scores
from ccc_core.model.windows import WindowCutter
from ccc_core.text.sentences import Span, sentence_spans
from ccc_core.text.wording import as_worded

_NOTHING = (0, 0)


class Sentence(NamedTuple):
    """One window of tokens. A long sentence gives several, which share its span."""

    span: Span
    ids: list[int]


class Graphs(NamedTuple):
    sentence: Runnable
    """From one sentence's tokens to its embedding."""
    post: Runnable
    """From the embeddings of a post's sentences to its scores, and to an embedding of its own."""
    pair: Runnable
    """From the embeddings of a reply and its parent to `in_context`, and to the evidence."""


class _Encoded(NamedTuple):
    reading: Reading
    embedding: Floats


class SentenceReader:
    def __init__(
        self, cutter: WindowCutter, graphs: Graphs, outputs: Sequence[Output], cut_offs: CutOffs
    ) -> None:
        self._cutter, self._graphs, self._cut_offs = cutter, graphs, cut_offs
        self._outputs = [name for name in outputs if name != "in_context"]
        self._recent = RecentPosts(self._encode)

    def read(self, text: str, parent: str | None = None) -> Reading:
        post = self._recent.encoded(text)
        return post.reading if parent is None else self._under(post, self._recent.encoded(parent))

    def read_afresh(self, text: str, parent: str | None = None) -> Reading:
        post = self._encode(text)
        return post.reading if parent is None else self._under(post, self._encode(parent))

    def _encode(self, text: str) -> _Encoded:
        sentences, cut = read_sentences(self._cutter, text)
        # One a call: int8 takes its scale from the batch, so a neighbour would leak in.
        embeddings = [
            self._graphs.sentence.run(input_ids=np.array([each.ids], np.int64))["embedding"]
            for each in sentences
        ]
        found = self._graphs.post.run(sentences=np.concatenate(embeddings))
        scores = Scores.named({name: found[name].item() for name in self._outputs})
        chances = found["offends"]
        # A post may be abusive with no sentence that is by itself. Then its worst one is shown.
        bar = self._cut_offs.span
        bar = min(bar, chances.max()) if (scores.abuse or 0) >= bar else bar
        spans = {
            each.span for each, chance in zip(sentences, chances, strict=True) if chance >= bar
        }
        # The output itself would pin a block of the runtime's arena for as long as it is cached.
        return _Encoded(
            Reading(scores, cut, spans=tuple(sorted(spans - {_NOTHING}))), found["embedding"].copy()
        )

    def _under(self, reply: _Encoded, parent: _Encoded) -> Reading:
        found = self._graphs.pair.run(reply=reply.embedding, parent=parent.embedding)
        scores, in_context = reply.reading.scores, round(found["in_context"].item(), DECIMALS)
        kinds = AGGRAVATING if in_context >= 0.5 else MITIGATING
        bars = self._cut_offs.evidence
        earned = [kind for kind in kinds if kind in bars and found[kind].item() >= bars[kind]]
        return reply.reading._replace(
            scores=scores.model_copy(update={"in_context": in_context}),
            evidence=max(earned, key=lambda kind: found[kind].item(), default=None),
        )


def read_sentences(cutter: WindowCutter, text: str) -> tuple[list[Sentence], bool]:
    """At least one, and whether the middle of a text that is too long was left out."""
    half = limits.TOKENIZED_CHARS // 2
    cut = len(text) > limits.TOKENIZED_CHARS
    stretches = [(0, half), (len(text) - half, len(text))] if cut else [(0, len(text))]
    spans = [(at + a, at + b) for at, end in stretches for a, b in sentence_spans(text[at:end])]
    sentences = [
        Sentence((start, end), ids)
        for start, end in spans or [_NOTHING]
        for ids in cutter.cut(as_worded(text[start:end]))
    ]
    if sum(len(each.ids) for each in sentences) <= limits.SENTENCE_TOKENS:
        return sentences, cut
    first, last = _within_half_the_limit(sentences), _within_half_the_limit(reversed(sentences))
    return sentences[:first] + sentences[-last:], True


def _within_half_the_limit(sentences: Iterable[Sentence]) -> int:
    totals = accumulate(len(each.ids) for each in sentences)
    return sum(total <= limits.SENTENCE_TOKENS // 2 for total in totals)
