"""The sentences that teach a first reading, and what the bundle's encoder makes of each."""

import random
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path

import numpy as np

from ccc_core.model.runtime import Floats, Runnable
from ccc_core.model.sentence_reader import read_sentences
from ccc_core.model.windows import WindowCutter
from ccc_core.storage.atomic import atomically
from ccc_export.data.augmentations import misspelt
from ccc_export.progress import say, with_progress
from ccc_export.train.corpus import Corpus
from ccc_export.train.recipe import Recipe

Ids = tuple[int, ...]

_MISSPELT_SHARE, _MISSPELT_SHARE_OF_ABUSE = 0.03, 0.3
_SENTENCES_OF_A_CHECKPOINT = 10_000


def distinct_sentences(cutter: WindowCutter, corpus: Corpus, recipe: Recipe) -> Iterator[Ids]:
    """Of the written lines, and then of the training posts in a random order."""
    seen: set[Ids] = set()
    for text in _texts(corpus, recipe):
        for sentence in read_sentences(cutter, text)[0]:
            if (ids := tuple(sentence.ids)) not in seen:
                seen.add(ids)
                yield ids


def _texts(corpus: Corpus, recipe: Recipe) -> Iterator[str]:
    rng = random.Random(recipe.seed)
    written = corpus.written("train", rng)
    posts = list(chain(*corpus.train.values()))
    rng.shuffle(posts)
    for example in chain(written, posts):
        yield example.text
        abuse = example.labels.get("abuse", 0)
        if rng.random() < max(_MISSPELT_SHARE, _MISSPELT_SHARE_OF_ABUSE * abuse):
            yield misspelt(example.text, rng)


def answered(encoder: Runnable, sentences: Iterable[Ids], folder: Path) -> tuple[list[Ids], Floats]:
    """Each sentence and its embedding. Those that lie in `folder` are not read again."""
    remaining, asked, answers = iter(sentences), list[Ids](), []
    for number in count():
        if not (some := list(islice(remaining, _SENTENCES_OF_A_CHECKPOINT))):
            break
        asked += some
        if not (file := folder / f"answers-{number}.npy").exists():
            rows = (np.array([ids], np.int64) for ids in with_progress(some, "reading"))
            found = np.concatenate([encoder.run(input_ids=row)["embedding"] for row in rows])
            with atomically(file) as draft, draft.open("wb") as stream:
                np.save(stream, found)
            say(f"the encoder has read {len(asked):,} sentences")
        answers.append(np.load(file))
    return asked, np.concatenate(answers)
