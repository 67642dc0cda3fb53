"""What the encoder is shown in each epoch."""

import math
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from ccc_core.model import OnnxScorer
from ccc_core.model.sentence_reader import read_sentences
from ccc_core.text.sentences import sentence_spans
from ccc_export.data.augmentations import completed, varied
from ccc_export.data.example import Example, Labels
from ccc_export.data.reader import ATTRIBUTES
from ccc_export.data.written import WRITTEN
from ccc_export.model.network import Network
from ccc_export.model.words import WORDED, normalised
from ccc_export.train.corpus import Corpus
from ccc_export.train.recipe import Recipe

_HARMS = ("abuse", "toxicity", "in_context", *ATTRIBUTES)
_CALM_BELOW = 0.3
_NO_LETTER = re.compile(r"[\W_]+")


class Lesson(NamedTuple):
    sentences: list[list[int]]
    offends: list[float]
    """The `abuse` of each sentence, or NaN."""
    labels: Labels
    source: str
    weight: float


class Lessons:
    def __init__(self, recipe: Recipe, corpus: Corpus, model: Network) -> None:
        self._recipe, self._corpus, self._model = recipe, corpus, model
        self._teachers = [OnnxScorer(folder) for folder in recipe.teachers]
        self._calm = [
            each.text[start:end]
            for examples in corpus.train.values()
            for each in examples[:2000]
            if each.labels.get("abuse") == 0
            for start, end in sentence_spans(each.text)
            if 20 < end - start < 120
        ]

    def batches(self, epoch: int) -> list[list[Lesson]]:
        """The same for the same epoch, so that a resumed run repeats an unbroken one."""
        rng = random.Random(f"{self._recipe.seed}/{epoch}")
        lessons = [each for name in self._corpus.sources for each in self._turn(name, epoch, rng)]
        rng.shuffle(lessons)
        batches: list[list[Lesson]] = []
        room = 0
        for lesson in lessons:
            if (tokens := sum(map(len, lesson.sentences))) > room:
                batches.append([])
                room = self._recipe.batch_tokens
            batches[-1].append(lesson)
            room -= tokens
        return batches

    def _turn(self, name: str, epoch: int, rng: random.Random) -> Iterator[Lesson]:
        """The epoch's stretch of a source: no post comes twice before all have come once."""
        source = self._corpus.sources[name]
        if name == WRITTEN:
            pool = self._corpus.written("train", rng)
            random.Random(self._recipe.seed).shuffle(pool)
        else:
            pool = [each for each in self._corpus.train[name] if each.labels or self._teachers]
        rows = len(pool) if source.rows is None else source.rows * bool(pool)
        for example in by_turns(pool, rows, epoch, source.abusive):
            example = varied(example, self._calm, rng) if name == WRITTEN else self._taught(example)
            if lesson := self._lesson(completed(example), source.longest, rng):
                yield lesson

    def _taught(self, example: Example) -> Example:
        """Teachers answer only what no rater was asked, so their faults yield to any label."""
        if not self._teachers:
            return example
        answers = [teacher.score(example.text).by_name() for teacher in self._teachers]
        names = {name for answer in answers for name in answer}
        means = {name: fmean(each[name] for each in answers if name in each) for name in names}
        return replace(example, labels={**means, **example.labels})

    def _lesson(self, example: Example, longest: int | None, rng: random.Random) -> Lesson | None:
        """Time goes by the token and a label comes by the post, so a long post is thinned."""
        sentences, _ = read_sentences(self._model.cutter, example.text)
        texts = [example.text[slice(*each.span)] for each in sentences]
        marked = [_is_among(text, example.offending or ()) for text in texts]
        kept = list(range(len(sentences)))
        if longest and sum(len(each.ids) for each in sentences) > longest:
            harms = ("abuse",) if "abuse" in example.labels else _HARMS
            if not any(marked) and any(
                example.labels.get(name, 0) >= _CALM_BELOW for name in harms
            ):
                return None
            # A calm sentence with alarming words is the likeliest false alarm, and teaches most.
            alarm = normalised(self._model.sentence.words.of([each.ids for each in sentences]))
            odds = [each + rng.gauss() for each in alarm[:, WORDED.index("abuse")].tolist()]
            kept.sort(key=lambda at: (marked[at], odds[at]), reverse=True)
            while sum(len(sentences[at].ids) for at in kept) > longest and len(kept) > 1:
                kept.pop()
            example = _without_stray_labels(example)
        offends = _sentence_labels(example, marked)
        return Lesson(
            sentences=[sentences[at].ids for at in kept],
            offends=[offends[at] for at in kept],
            labels=example.labels,
            source=example.source,
            # Full weights would let a few bland posts dominate a batch.
            weight=math.sqrt(example.weight),
        )


def by_turns(pool: list[Example], rows: int, epoch: int, abusive: float | None) -> list[Example]:
    """With a share for the abusive posts, they and the others each take turns of their own."""
    bad = [each for each in pool if each.labels.get("abuse", 0) >= 0.5]
    turns = [(pool, rows)]
    if abusive and 0 < len(bad) < len(pool):
        others = [each for each in pool if each.labels.get("abuse", 0) < 0.5]
        turns = [(bad, taken := round(rows * abusive)), (others, rows - taken)]
    return [
        posts[at % len(posts)] for posts, n in turns for at in range(epoch * n, (epoch + 1) * n)
    ]


def _without_stray_labels(example: Example) -> Example:
    """Of a thinned post, the sentence that earned one of these may be gone."""
    stray = {"profanity", "sexual", "self_harm", "spam", "agrees", "cheers", "objects"}
    labels = {name: each for name, each in example.labels.items() if not (each and name in stray)}
    return replace(example, labels=labels)


def _sentence_labels(example: Example, marked: Sequence[bool]) -> list[float]:
    if not any(marked) or len(marked) == 1:
        return [math.nan] * len(marked)
    # Each of several sentences is less sure to be acted on than all of them are.
    own = example.labels.get("abuse", math.nan) * (1 if sum(marked) == 1 else 0.85)
    return [own if mark else 0.08 * own for mark in marked]


def _is_among(sentence: str, passages: Sequence[str]) -> bool:
    """By their letters, since markup and another way of splitting both move offsets."""
    ours, *theirs = (_NO_LETTER.sub("", text) for text in (sentence, *passages))
    return any(min(len(ours), len(each)) > 2 and (ours in each or each in ours) for each in theirs)
