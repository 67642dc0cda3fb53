"""Reads a post in long windows, as bundles of formats 1 to 3 were trained to."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ccc_core import limits
from ccc_core.model.manifest import Manifest
from ccc_core.model.runtime import Arrays, Floats, Graph
from ccc_core.model.scores import AGGRAVATING, DECIMALS, MITIGATING, Reading, Scores
from ccc_core.model.windows import WindowCutter, ends_of
from ccc_core.text.disguises import undisguise
from ccc_core.text.recent import recent

_BAR_INPUT, _EXIT_OUTPUT, _NO_EXIT = "exit_bar", "left_early", -np.inf
# These are part of the formats: other values would change the scores of stored bundles.
_SUSPECT, _DOUBTFUL, _LIKELY, _SURE = 0.1, 0.25, 0.5, 0.8
_CLOSE = 0.1
_FULL_READINGS_KEPT = 256


class _Encoded(NamedTuple):
    """A post as it reads alone, and what the pair graph needs of it."""

    reading: Reading
    embedding: Floats | None
    is_estimate: bool = False
    """It looked so calm that it left the encoder early."""


class WindowReader:
    """Format 1 declares no outputs, and reads text as it was written."""

    def __init__(
        self, manifest: Manifest, cutter: WindowCutter, graph: Graph, pair: Graph | None
    ) -> None:
        self._cutter, self._graph, self._pair = cutter, graph, pair
        self._outputs, self._exit_tokens = manifest.outputs, manifest.exit_tokens or 0
        bar = _NO_EXIT if manifest.exit_bar is None else manifest.exit_bar
        self._recent = recent(partial(self._encode, bar=bar))
        self._in_full = recent(self._encode, _FULL_READINGS_KEPT)

    def read(self, text: str, parent: str | None = None) -> Reading:
        post = self._recent(text)
        if parent is None or post.embedding is None:
            return post.reading
        above = self._recent(parent)
        reading = self._under(post, above)
        if _needs_full_reading(post, above, reading):
            # Only `in_context` gains by it: what a post scores alone never depends on its parent.
            whole = self._exact(text, post)._replace(reading=post.reading)
            return self._under(whole, self._exact(parent, above))
        return reading

    def read_afresh(self, text: str, parent: str | None = None) -> Reading:
        """With nothing remembered and no exit taken."""
        post = self._encode(text)
        return post.reading if parent is None else self._under(post, self._encode(parent))

    def _exact(self, text: str, post: _Encoded) -> _Encoded:
        return self._in_full(text) if post.is_estimate else post

    def _under(self, reply: _Encoded, parent: _Encoded) -> Reading:
        if self._pair is None or reply.embedding is None or parent.embedding is None:
            return reply.reading
        found = self._pair.run(reply=reply.embedding, parent=parent.embedding)
        in_context = round(found["in_context"].item(), DECIMALS)
        causes = AGGRAVATING if in_context >= _LIKELY else MITIGATING
        cause = max(causes, key=lambda name: found[name].item())
        return reply.reading._replace(
            scores=reply.reading.scores.model_copy(update={"in_context": in_context}),
            evidence=cause if found[cause].item() >= _LIKELY else None,
        )

    def _encode(self, text: str, bar: float = _NO_EXIT) -> _Encoded:
        windows, cut = self._cutter.windowed(undisguise(ends_of(text)) if self._outputs else text)
        if len(windows[0]) < self._exit_tokens:
            bar = _NO_EXIT
        runs = [self._run(window, bar) for window in windows]
        if self._outputs and "toxicity" in self._outputs:
            runs += self._buried_remarks(windows, runs, bar)
        scores = _worst([self._declared(run) for run in runs])
        reading = Reading(scores, cut or len(text) > limits.TOKENIZED_CHARS)
        if self._pair is None:
            return _Encoded(reading, None)
        worst = max(runs, key=_toxicity)
        # The output itself would pin a block of the runtime's arena for as long as it is cached.
        return _Encoded(reading, worst["embedding"].copy(), bool(worst.get(_EXIT_OUTPUT)))

    def _buried_remarks(
        self, windows: list[list[int]], runs: list[Arrays], bar: float
    ) -> list[Arrays]:
        """A suspect window is read again in pieces, each of which counts only if surely toxic."""
        window, run = max(zip(windows, runs, strict=True), key=lambda each: _toxicity(each[1]))
        if not _SUSPECT <= _toxicity(run) < _LIKELY:
            return []
        pieces = (self._run(piece, bar) for piece in self._cutter.pieces(window))
        return [piece for piece in pieces if _toxicity(piece) >= _SURE]

    def _run(self, window: list[int], bar: float) -> Arrays:
        ids = np.array([window], dtype=np.int64)
        exits = {_BAR_INPUT: np.array(bar, np.float32)} if _BAR_INPUT in self._graph.inputs else {}
        return self._graph.run(input_ids=ids, attention_mask=np.ones_like(ids), **exits)

    def _declared(self, run: Arrays) -> dict[str, float]:
        names = self._outputs or run
        return {name: run[name].item() for name in names if name != "in_context"}


def _needs_full_reading(reply: _Encoded, parent: _Encoded, together: Reading) -> bool:
    """Whether a pair may hang on what an estimate misses: a stance, or whom a post is about."""
    in_context = together.scores.in_context or 0
    if reply.is_estimate:
        return in_context >= _DOUBTFUL or (parent.reading.scores.toxicity or 0) >= _LIKELY
    is_close = abs(in_context - _LIKELY) < _CLOSE
    return parent.is_estimate and (is_close or together.evidence is not None)


def _toxicity(run: Arrays) -> float:
    return float(run["toxicity"].item())


def _worst(windows: Sequence[Mapping[str, float]]) -> Scores:
    worst = {name: max(window[name] for window in windows) for name in windows[0]}
    if "delta" in worst:
        worst["delta"] = max(windows, key=lambda window: window.get("sensitivity", 0))["delta"]
    return Scores.named(worst)
