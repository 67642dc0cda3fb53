"""Reads a post's sentences cheaply, the suspect ones closely, and then the post and its parent."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from ccc_core import limits
from ccc_core.model.helpers import Helpers
from ccc_core.model.lines import line_for, redrawn
from ccc_core.model.manifest import CutOffs, Output, Suspicion
from ccc_core.model.own_line import Clues, OwnLine, terms_of
from ccc_core.model.runtime import Arrays, Floats, Runnable
from ccc_core.model.scores import AGGRAVATING, DECIMALS, MITIGATING, Reading, Scores
from ccc_core.model.stance import Stance
from ccc_core.model.windows import WindowCutter
from ccc_core.text.recent import recent
from ccc_core.text.sentences import Span, sentence_spans
from ccc_core.text.wording import as_worded

_NOTHING = (0, 0)
# The first reading's memory grows with the product of its sentences and its tokens.
_SENTENCES_AT_ONCE = 32
# So that a post that is read again, in full or after an edit, pays only for what is new.
_SENTENCES_KEPT = 256
# With no context to go by, a cased encoder takes a capitalised insult for a name.
_CURT_WORDS = 6


class Sentence(NamedTuple):
    """One window of tokens. A long sentence gives several, which share its span."""

    span: Span
    ids: list[int]

    @property
    def packed(self) -> bytes:
        return np.array(self.ids, np.int64).tobytes()


Sentences = tuple[list[Sentence], bool]
"""At least one, and whether the middle of a text that is too long was left out."""


class Graphs(NamedTuple):
    sentence: Runnable
    """The encoder: from one sentence's tokens to its embedding."""
    post: Runnable
    """From the embeddings of a post's sentences to its scores, and to an embedding of its own."""
    pair: Runnable
    """From the embeddings of a reply and its parent to `in_context`, and to the evidence."""
    first: Runnable | None = None
    """From a post's tokens to an estimate of each sentence's embedding, and to its risk."""


class _Prepared(NamedTuple):
    sentences: list[Sentence]
    cut: bool
    line: float
    """Where the bundle draws it for the text's language."""


class _Encoded(NamedTuple):
    reading: Reading
    embedding: Floats
    is_estimate: bool = False
    """The encoder passed over some of its sentences."""
    lean: float = 0
    """What a forum's own head makes of it."""


class SentenceReader:
    def __init__(
        self,
        cutter: WindowCutter,
        graphs: Graphs,
        outputs: Sequence[Output],
        cut_offs: CutOffs,
        line: OwnLine | None = None,
        threads: int = 1,
    ) -> None:
        self._cutter, self._graphs, self._cut_offs = cutter, graphs, cut_offs
        self._line, self._each = line, Helpers(threads - 1).map
        self._outputs = [name for name in outputs if name != "in_context"]
        self._recent_post = recent(self._skim)
        self._recent_sentence = recent(self._embed, _SENTENCES_KEPT)

    def read(self, text: str, parent: str | None = None) -> Reading:
        post, reading, above = self._read(text, parent)
        return self._line.redraw(reading, post.lean, above) if self._line else reading

    def clues(self, text: str, parent: str | None = None) -> Clues:
        post, reading, above = self._read(text, parent)
        terms = terms_of(each.ids for each in read_sentences(self._cutter, text)[0])
        return Clues(reading, post.embedding[0], terms, above)

    def _read(self, text: str, parent: str | None) -> tuple[_Encoded, Reading, Floats | None]:
        post = self._recent_post(text)
        if parent is None:
            return post, post.reading, None
        above = self._recent_post(parent)
        return post, self._in_context(text, post, parent, above), above.embedding[0]

    def _in_context(self, text: str, post: _Encoded, parent: str, above: _Encoded) -> Reading:
        reading, suspicion = self._under(post, above), self._cut_offs.suspicion
        if suspicion and (_abuse(above.reading) >= suspicion.parent or _moves(reading, suspicion)):
            # Only `in_context` gains by it: what a post scores alone never depends on its parent.
            post = self._exact(text, post)._replace(reading=post.reading)
            if _moves(reading := self._under(post, above), suspicion):
                return self._under(post, self._exact(parent, above))
        return reading

    def read_afresh(self, text: str, parent: str | None = None) -> Reading:
        """With nothing remembered, every sentence read by the encoder, and no forum's head."""
        post = self._in_full(self._prepared(text), self._embed)
        if parent is None:
            return post.reading
        return self._under(post, self._in_full(self._prepared(parent), self._embed))

    def _exact(self, text: str, post: _Encoded) -> _Encoded:
        if not post.is_estimate:
            return post
        return self._in_full(self._prepared(text), self._recent_sentence)

    def _prepared(self, text: str) -> _Prepared:
        lines = self._cut_offs.lines
        line = line_for(lines, text.strip()) if lines else 0
        return _Prepared(*read_sentences(self._cutter, text), line)

    def _in_full(self, read: _Prepared, embed: Callable[[bytes], Floats]) -> _Encoded:
        packed = [each.packed for each in read.sentences]
        return self._as_a_post(read, np.concatenate(self._each(embed, packed)))

    def _skim(self, text: str) -> _Encoded:
        first, suspicion = self._graphs.first, self._cut_offs.suspicion
        sentences = (read := self._prepared(text)).sentences
        if not (first and suspicion) or _tokens(sentences) < suspicion.shortest:
            return self._in_full(read, self._recent_sentence)
        embeddings, risks = _estimates(first, sentences)
        # Where a language's line lies lower, milder sentences can reach it.
        suspects = (risks >= suspicion.sentence + min(read.line, 0)).nonzero()[0]
        packed = [sentences[at].packed for at in suspects]
        for at, exact in zip(suspects, self._each(self._recent_sentence, packed), strict=True):
            embeddings[at] = exact
        post = self._as_a_post(read, embeddings)
        is_estimate = len(suspects) < len(sentences)
        if is_estimate and _self_harm(post.reading) >= suspicion.self_harm:
            return self._in_full(read, self._recent_sentence)
        return post._replace(is_estimate=is_estimate)

    def _embed(self, packed: bytes) -> Floats:
        # One a call: int8 takes its scale from the batch, so a neighbour would leak in.
        found = self._graphs.sentence.run(input_ids=np.frombuffer(packed, np.int64)[None])
        # The output itself would pin a block of the runtime's arena for as long as it is cached.
        return found["embedding"].copy()

    def _as_a_post(self, read: _Prepared, embeddings: Floats) -> _Encoded:
        sentences, found = read.sentences, self._graphs.post.run(sentences=embeddings)
        found = redrawn(found, read.line) if read.line else found
        scores = Scores.named({name: found[name].item() for name in self._outputs})
        embedding, line = found["embedding"].copy(), self._line
        spans, stance = self._spans(sentences, found), Stance.of(embedding[0])
        reading = Reading(scores, read.cut, spans=spans, stance=stance)
        lean = line.lean(embedding[0], terms_of(each.ids for each in sentences)) if line else 0
        return _Encoded(reading, embedding, lean=lean)

    def _spans(self, sentences: list[Sentence], found: Arrays) -> tuple[Span, ...]:
        chances, bar = found["offends"].tolist(), self._cut_offs.span
        # A post may be abusive with no sentence that is by itself. Then its worst one is shown.
        bar = min(bar, max(chances)) if found["abuse"].item() >= bar else bar
        spans = (each.span for each, own in zip(sentences, chances, strict=True) if own >= bar)
        return tuple(sorted(set(spans) - {_NOTHING}))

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


def _estimates(first: Runnable, sentences: list[Sentence]) -> tuple[Floats, Floats]:
    """Each sentence's embedding and its risk."""
    embeddings, risks = [], []
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        some = [each.ids for each in sentences[start : start + _SENTENCES_AT_ONCE]]
        found = first.run(
            input_ids=np.array(list(chain(*some)), np.int64),
            lengths=np.array(list(map(len, some)), np.int64),
        )
        embeddings.append(found["sentences"])
        risks.append(found["risk"])
    return np.concatenate(embeddings), np.concatenate(risks)


def _abuse(reading: Reading) -> float:
    return reading.scores.abuse or 0


def _self_harm(reading: Reading) -> float:
    return (reading.scores.attributes and reading.scores.attributes.self_harm) or 0


def _moves(reading: Reading, suspicion: Suspicion) -> bool:
    return abs((reading.scores.in_context or 0) - _abuse(reading)) >= suspicion.move


def read_sentences(cutter: WindowCutter, text: str) -> Sentences:
    half = limits.TOKENIZED_CHARS // 2
    cut = len(text) > limits.TOKENIZED_CHARS
    stretches = [(0, half), (len(text) - half, len(text))] if cut else [(0, len(text))]
    spans = [(at + a, at + b) for at, end in stretches for a, b in sentence_spans(text[at:end])]
    is_curt = len(text.split(maxsplit=_CURT_WORDS)) <= _CURT_WORDS
    in_case = str.lower if is_curt else str
    sentences = [
        Sentence((start, end), ids)
        for start, end in spans or [_NOTHING]
        for ids in cutter.cut(in_case(as_worded(text[start:end])))
    ]
    if _tokens(sentences) <= limits.SENTENCE_TOKENS:
        return sentences, cut
    first, last = _within_half_the_limit(sentences), _within_half_the_limit(reversed(sentences))
    return sentences[:first] + sentences[-last:], True


def _tokens(sentences: Iterable[Sentence]) -> int:
    return sum(len(each.ids) for each in sentences)


def _within_half_the_limit(sentences: Iterable[Sentence]) -> int:
    totals = accumulate(len(each.ids) for each in sentences)
    return sum(total <= limits.SENTENCE_TOKENS // 2 for total in totals)
