"""The ladder: one narrow rung for each layer that is tapped, and a head that can follow any."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ccc_export.ladder.states import Tapped

HEAD_WIDTH = 256

_WORD_WIDTH = 16
_SAMPLE = 2000


class Windows(NamedTuple):
    """A padded batch. One window alone, as in a bundle, needs no mask."""

    ids: Tensor
    states: Sequence[Tensor]
    mask: Tensor | None = None


def padded(windows: Sequence[Tapped]) -> Windows:
    ids = pad_sequence([each.ids for each in windows], batch_first=True, padding_value=-1)
    states = pad_sequence([each.states for each in windows], batch_first=True)
    taps = [tap.float() for tap in states.unbind(dim=2)]
    return Windows(ids.clamp(min=0), taps, (ids >= 0).unsqueeze(-1).float())


class Standardised(nn.Linear):
    """An encoder's units differ a hundredfold in scale. Export folds this into the weights."""

    mean: Tensor
    spread: Tensor

    def __init__(self, sample: Tensor, width: int) -> None:
        super().__init__(sample.shape[1], width)
        self.register_buffer("mean", sample.mean(dim=0))
        self.register_buffer("spread", sample.std(dim=0) + 1e-3)

    def forward(self, states: Tensor) -> Tensor:
        weight = self.weight / self.spread
        return functional.linear(states, weight, self.bias - (weight * self.mean).sum(dim=1))


class Words(nn.Module):
    """The foot of the ladder: what labels teach about single tokens, such as a local slur."""

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.table = nn.Embedding(vocabulary, _WORD_WIDTH)
        self.widen = nn.Linear(_WORD_WIDTH, width, bias=False)
        nn.init.zeros_(self.table.weight)

    def forward(self, ids: Tensor) -> Tensor:
        words = self.table(ids)
        if self.training:
            # Tokens that no label reached have no entry, and the rest must cope without.
            words = words * (torch.rand(*ids.shape, 1) > 0.3)
        carried: Tensor = self.widen(words)
        return carried


class Rung(nn.Module):
    """Adds one layer's states to what the rungs below carry, and reads three tokens at a time."""

    def __init__(self, tokens: Tensor, width: int) -> None:
        super().__init__()
        self.read = Standardised(tokens, width)
        self.norm = nn.LayerNorm(width)
        self.phrase = nn.Linear(3 * width, width)

    def forward(self, states: Tensor, carried: Tensor, mask: Tensor | None = None) -> Tensor:
        carried = carried + self.read(states)
        words = self.norm(carried) if mask is None else self.norm(carried) * mask
        edge = torch.zeros_like(words[:, :1])
        before, after = torch.cat([edge, words[:, :-1]], 1), torch.cat([words[:, 1:], edge], 1)
        phrases = self.phrase(torch.cat([before, words, after], dim=2))
        onward: Tensor = carried + functional.relu(phrases)
        return onward


class Head(nn.Module):
    """Reads the mean of the tokens, and their maximum, which calm text cannot dilute."""

    def __init__(self, means: Tensor, width: int, outputs: int, dropout: float = 0) -> None:
        super().__init__()
        self.gist = Standardised(means, width)
        self.dropout = nn.Dropout(dropout)
        self.hidden = nn.Linear(3 * width, HEAD_WIDTH)
        self.out = nn.Linear(HEAD_WIDTH, outputs)

    def features(self, states: Tensor, carried: Tensor, mask: Tensor | None = None) -> Tensor:
        highest = (carried if mask is None else carried - 1e4 * (1 - mask)).max(dim=1).values
        pooled = torch.cat([_mean(carried, mask), highest, self.gist(_mean(states, mask))], dim=1)
        return functional.relu(self.hidden(self.dropout(pooled)))

    def forward(self, states: Tensor, carried: Tensor, mask: Tensor | None = None) -> Tensor:
        outputs: Tensor = self.out(self.features(states, carried, mask))
        return outputs


def samples(windows: Sequence[Tapped]) -> list[tuple[Tensor, Tensor]]:
    """For each tap, some tokens' states and some windows' means, to standardise by."""
    some = [each.states.float() for each in windows[:: max(1, len(windows) // _SAMPLE)]]
    means = torch.stack([states.mean(dim=0) for states in some])
    return list(zip(torch.cat(some).unbind(dim=1), means.unbind(dim=1), strict=True))


def _mean(tokens: Tensor, mask: Tensor | None) -> Tensor:
    return tokens.mean(dim=1) if mask is None else (tokens * mask).sum(dim=1) / mask.sum(dim=1)
