"""How the multilingual ladder is marked."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ccc_export.ladder.states import Tapped
from ccc_export.multilingual.network import MultilingualLadder
from ccc_export.thread.labels import Labels
from ccc_export.thread.outputs import OUTPUTS
from ccc_export.training.network import DELTA
from ccc_export.training.objectives import UNKNOWN

_WEIGHTS = {"s_oc": 1.0, "delta": 5.0, "s_ic": 0.0, "flip": 0.0, "in_context": 0.05, "agrees": 0.6}
_OTHER_WEIGHT = 0.3
# Adam moves every weight at one pace, and an offset has whole logits to go.
_OFFSET_SCALE = 4


class Source(NamedTuple):
    windows: Sequence[Tapped]
    labels: Sequence[Labels]
    has_own_line: bool = False
    """Its raters draw the line elsewhere than the bundle is to."""
    turns: int = 1
    """How often it is seen in an epoch."""


class Objective:
    def __init__(self, sources: Sequence[Source]) -> None:
        rows = [
            (window, labels, number)
            for number, source in enumerate(sources)
            for window, labels in [*zip(source.windows, source.labels, strict=True)] * source.turns
        ]
        self.windows = [window for window, _, _ in rows]
        names = ["toxicity" if name == "s_oc" else name for name in OUTPUTS]
        self._targets = torch.tensor(
            [[float(labels.get(name, UNKNOWN)) for name in names] for _, labels, _ in rows]
        )
        self._sources = torch.tensor([number for _, _, number in rows])
        self._scales = _OFFSET_SCALE * torch.tensor([[each.has_own_line] for each in sources])
        self._weights = torch.tensor([_WEIGHTS.get(name, _OTHER_WEIGHT) for name in OUTPUTS])

    def loss(self, ladder: MultilingualLadder, embeddings: Tensor, rows: list[int]) -> Tensor:
        outputs = embeddings[:, : len(OUTPUTS)]
        known, targets = ~self._targets[rows].isnan(), self._targets[rows].nan_to_num()
        as_rated = outputs + (ladder.offsets * self._scales)[self._sources[rows]]
        losses = functional.binary_cross_entropy_with_logits(as_rated, targets, reduction="none")
        losses[:, DELTA] = (outputs - targets)[:, DELTA] ** 2
        return ((losses * known) @ self._weights).mean()
