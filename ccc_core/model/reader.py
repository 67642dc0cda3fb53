"""From text to scores: a bundle's graphs, with nothing remembered between calls."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ccc_core import limits
from ccc_core.model.manifest import Output
from ccc_core.model.runtime import Arrays, Floats, Graph
from ccc_core.model.scores import AGGRAVATING, MITIGATING, Attributes, Reading, Scores
from ccc_core.model.windows import WindowCutter, ends_of
from ccc_core.text.disguises import undisguise

DECIMALS = 6
BAR_INPUT, EXIT_OUTPUT = "exit_bar", "left_early"
NO_EXIT = np.array(-np.inf, dtype=np.float32)

_SUSPECT, _DOUBTFUL, _LIKELY, _SURE = 0.1, 0.25, 0.5, 0.8
_CLOSE = 0.1
_REQUIRED_ATTRIBUTES = {
    name for name, field in Attributes.model_fields.items() if field.is_required()
}


class Encoded(NamedTuple):
    """A post as it reads alone, and what the pair graph needs of it."""

    reading: Reading
    embedding: Floats | None
    is_estimate: bool = False
    """It looked so calm that it left the encoder early."""


class Reader:
    """`outputs` is what a bundle declares. Format 1 declares none, and reads text as written."""

    def __init__(
        self,
        cutter: WindowCutter,
        graph: Graph,
        pair: Graph | None = None,
        outputs: Sequence[Output] | None = None,
        exit_bar: float | None = None,
        exit_tokens: int | None = None,
    ) -> None:
        self._cutter = cutter
        self._graph = graph
        self._pair = pair
        self._outputs = outputs
        self._bar = NO_EXIT if exit_bar is None else np.array(exit_bar, dtype=np.float32)
        self._exit_tokens = exit_tokens or 0

    def read(self, text: str, parent: str | None = None) -> Reading:
        """With no exit taken, as probes and the export gate need it."""
        post = self.in_full(text)
        if parent is None or self._pair is None:
            return post.reading
        return self.under(post, self.in_full(parent))

    def alone(self, text: str) -> Encoded:
        return self._encode(text, self._bar)

    def in_full(self, text: str) -> Encoded:
        return self._encode(text, NO_EXIT)

    def under(self, reply: Encoded, parent: Encoded) -> Reading:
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

    def _encode(self, text: str, bar: Floats) -> Encoded:
        """One window a call: int8 takes its scale from the batch, so neighbours would leak in."""
        windows, cut = self._cutter.windowed(undisguise(ends_of(text)) if self._outputs else text)
        if len(windows[0]) < self._exit_tokens:
            bar = NO_EXIT
        runs = [run_window(self._graph, window, bar) for window in windows]
        if self._outputs and "toxicity" in self._outputs:
            runs += self._buried_remarks(windows, runs, bar)
        scores = combine([self._declared(run) for run in runs])
        reading = Reading(scores, cut or len(text) > limits.TOKENIZED_CHARS)
        if self._pair is None:
            return Encoded(reading, None)
        worst = max(runs, key=_toxicity)
        # The output itself would pin a block of the runtime's arena for as long as it is cached.
        return Encoded(reading, worst["embedding"].copy(), bool(worst.get(EXIT_OUTPUT)))

    def _buried_remarks(
        self, windows: list[list[int]], runs: list[Arrays], bar: Floats
    ) -> list[Arrays]:
        """Calm words water an insult down, so a suspect window is read again in pieces.

        A piece has lost its surroundings, and counts only if it is surely toxic.
        """
        window, run = max(zip(windows, runs, strict=True), key=lambda each: _toxicity(each[1]))
        if not _SUSPECT <= _toxicity(run) < _LIKELY:
            return []
        pieces = (run_window(self._graph, piece, bar) for piece in self._cutter.pieces(window))
        return [piece for piece in pieces if _toxicity(piece) >= _SURE]

    def _declared(self, run: Arrays) -> dict[str, float]:
        names = self._outputs or run
        return {name: run[name].item() for name in names if name != "in_context"}


def run_window(graph: Graph, window: list[int], bar: Floats = NO_EXIT) -> Arrays:
    ids = np.array([window], dtype=np.int64)
    exits = {BAR_INPUT: bar} if BAR_INPUT in graph.inputs else {}
    return graph.run(input_ids=ids, attention_mask=np.ones_like(ids), **exits)


def needs_full_reading(reply: Encoded, parent: Encoded, together: Reading) -> bool:
    """Whether a pair may hang on what an estimate misses: a stance, or whom a post is about."""
    in_context = together.scores.in_context or 0
    if reply.is_estimate:
        return in_context >= _DOUBTFUL or (parent.reading.scores.toxicity or 0) >= _LIKELY
    is_close = abs(in_context - _LIKELY) < _CLOSE
    return parent.is_estimate and (is_close or together.evidence is not None)


def _toxicity(run: Arrays) -> float:
    return float(run["toxicity"].item())


def combine(windows: Sequence[Mapping[str, float]]) -> Scores:
    """A post scores as its worst window: an average would let calm padding hide an insult."""
    worst = {name: max(window[name] for window in windows) for name in windows[0]}
    if "delta" in worst:
        worst["delta"] = max(windows, key=lambda window: window.get("sensitivity", 0))["delta"]
    known = {name: round(value, DECIMALS) for name, value in worst.items()}
    return Scores(
        delta=known.get("delta"),
        sensitivity=known.get("sensitivity"),
        toxicity=known.get("toxicity"),
        attributes=Attributes(**known) if known.keys() >= _REQUIRED_ATTRIBUTES else None,
    )
