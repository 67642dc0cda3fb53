"""A small convolution that reads each sentence before the encoder does, and often in its place."""

import torch
from torch import Tensor, nn

from ccc_export.model.encoder import OUTPUTS
from ccc_export.model.words import WORDED, Words, normalised

TOKEN_WIDTH, _WIDTH, _SUMMARY_WIDTH = 96, 128, 256


class FirstReading(nn.Module):
    """Estimates a sentence's embedding, and the risk that the encoder would find harm in it."""

    def __init__(self, tokens: nn.Module, words: Words) -> None:
        super().__init__()
        self.tokens, self.words = tokens, words
        self.near = nn.Linear(3 * TOKEN_WIDTH, _WIDTH)
        self.far = nn.Linear(3 * _WIDTH, _WIDTH)
        self.summary = nn.Sequential(
            nn.Linear(2 * _WIDTH + len(WORDED) + 1, _SUMMARY_WIDTH),
            nn.ReLU(),
            nn.Linear(_SUMMARY_WIDTH, len(OUTPUTS) + 1),
        )

    def forward(self, ids: Tensor, lengths: Tensor) -> dict[str, Tensor]:
        """`ids` are sentences end to end. The tokens that frame each are zeroed to part them."""
        places, ends = torch.arange(ids.shape[0], device=ids.device), lengths.cumsum(0)[:, None]
        starts, before_last = ends - lengths[:, None], places < ends - 1
        within = ((places > starts) & before_last).float()
        is_word = within.sum(dim=0)[:, None]
        states = self.near(_with_neighbours(self.tokens(ids) * is_word, 1)).relu() * is_word
        states = (states + self.far(_with_neighbours(states, 2))).relu()
        sums = self.words.of_each(ids, within, ((places >= starts) & before_last).float())
        sizes = lengths[:, None].float()
        # A fourth power stands in for the maximum, which no product with `within` could take.
        squares = states * states
        peaks = (within @ (squares * squares) + 1e-4).sqrt().sqrt()
        found = self.summary(
            torch.cat([within @ states / sizes, peaks, normalised(sums), sizes.log()], dim=1)
        )
        return {
            "sentences": torch.cat([found[:, :-1], sizes.log(), sums], dim=1),
            # Any lost flag is as bad as another, while a long sentence saves more than a short one.
            "risk": found[:, -1] - sizes[:, 0].log(),
        }


def _with_neighbours(states: Tensor, distance: int) -> Tensor:
    return torch.cat([states.roll(distance, 0), states, states.roll(-distance, 0)], dim=1)
