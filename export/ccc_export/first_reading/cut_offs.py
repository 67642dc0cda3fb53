"""Finds how much a first reading may clear, by the flags that it changes on validation posts."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ccc_core.errors import CccError
from ccc_core.model import OnnxScorer
from ccc_core.model.bundle import MODEL_FILE, PAIR_FILE, POST_FILE, TOKENIZER_FILE, Bundle
from ccc_core.model.manifest import CutOffs, Suspicion
from ccc_core.model.runtime import Arrays, Graph
from ccc_core.model.sentence_reader import Graphs, SentenceReader
from ccc_core.model.windows import WindowCutter
from ccc_core.routing.policy import Circumstances
from ccc_export.data.example import Example
from ccc_export.metrics import POLICY
from ccc_export.progress import say, with_progress

CAREFUL = Suspicion(sentence=0, shortest=28, self_harm=0.01, parent=0.5, move=0.1)
HASTY = Suspicion(sentence=0, shortest=0, self_harm=0.05, parent=0.5, move=0.15)
_BARS = np.arange(-2, -10.1, -0.25).tolist()
_FEWEST_FLAGS = 10


class Changes(NamedTuple):
    """As shares of the flags that the encoder gives alone."""

    lost: float
    added: float


class _Remembering:
    """So that each trial costs the first reading's time, and not the encoder's."""

    def __init__(self, encoder: Graph) -> None:
        self._answer = cache(lambda ids: encoder.run(input_ids=np.array([ids]))["embedding"].copy())

    def run(self, **inputs: Any) -> Arrays:
        return {"embedding": self._answer(tuple(inputs["input_ids"][0].tolist()))}


class Trials:
    def __init__(
        self,
        scorer: OnnxScorer,
        bundle: Bundle,
        cut_offs: CutOffs,
        first: bytes,
        posts: Sequence[Example],
    ) -> None:
        self._scorer, self._cut_offs, self._posts, files = scorer, cut_offs, posts, bundle.files
        self._cutter = WindowCutter(files[TOKENIZER_FILE], bundle.manifest.windows)
        heads = map(Graph, (files[POST_FILE], files[PAIR_FILE], first))
        self._graphs = Graphs(_Remembering(Graph(files[MODEL_FILE])), *heads)
        self._exact = self._flags(None)
        if len(self._exact) < _FEWEST_FLAGS:
            found = f"{len(self._exact)} of the {len(posts):,} validation posts are flagged"
            raise CccError(f"{found}, and it takes {_FEWEST_FLAGS} to set the cut-offs")

    def loosest(self, rules: Suspicion, most_changed: float) -> tuple[Suspicion, Changes]:
        """The rules, with the highest bar at which no more flags are lost, and no more added."""

        @cache
        def changes(bar: float) -> Changes:
            flags, count = self._flags(rules.model_copy(update={"sentence": bar})), len(self._exact)
            found = Changes(len(self._exact - flags) / count, len(flags - self._exact) / count)
            say(f"at {bar}, {found.lost:.1%} of {count} flags are lost and {found.added:.1%} added")
            return found

        place = bisect_left(_BARS, True, key=lambda bar: max(changes(bar)) <= most_changed)
        if place == len(_BARS):
            raise CccError("the first reading changes too many flags; give it more posts or epochs")
        return rules.model_copy(update={"sentence": _BARS[place]}), changes(_BARS[place])

    def _flags(self, suspicion: Suspicion | None) -> set[int]:
        cut_offs = self._cut_offs.model_copy(update={"suspicion": suspicion})
        outputs = self._scorer.manifest.outputs or []
        reader = SentenceReader(self._cutter, self._graphs, outputs, cut_offs)

        def is_flagged(post: Example) -> bool:
            reading = reader.read(post.text, post.parent or None)
            given, is_reply = Circumstances(reading.evidence), bool(post.parent)
            route, _ = POLICY.route(reading.scores, self._scorer, is_reply=is_reply, given=given)
            return route != "allow"

        paced = with_progress(self._posts, "scoring")
        return {number for number, post in enumerate(paced) if is_flagged(post)}
