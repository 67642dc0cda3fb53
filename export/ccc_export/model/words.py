"""A linear reading of tokens and token pairs, beside the encoder's.

It is fitted in seconds, so it learns from every post, and knows rare words that the encoder had no
time to meet.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

WORDED = ("abuse", "toxicity", "threat", "sexual", "self_harm", "spam")
_PAIR_BUCKETS, _MIXER = 2**17, 40_503


class Words(nn.Module):
    """Gives a sum for each of `WORDED`, and last the square of the norm that they are divided by.

    Both add up over a post's sentences.
    """

    table: Tensor

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self._vocabulary = vocabulary
        self.register_buffer("table", torch.zeros(vocabulary + _PAIR_BUCKETS, len(WORDED) + 1))

    def forward(self, ids: Tensor) -> Tensor:
        return self.table[self.terms(ids)].sum(dim=0, keepdim=True)

    def of(self, sentences: Sequence[list[int]]) -> Tensor:
        return torch.cat([self(torch.tensor(ids, device=self.table.device)) for ids in sentences])

    def of_each(self, ids: Tensor, tokens: Tensor, pairs: Tensor) -> Tensor:
        """Of sentences end to end. A row of each mask marks one sentence's tokens, or pairs."""
        paired = self.table[self._pairs(ids, ids.roll(-1, 0))]
        return tokens @ self.table[ids].float() + pairs @ paired.float()

    def terms(self, ids: Tensor) -> Tensor:
        """Of one sentence: its tokens, less the two that frame it, and its pairs."""
        return torch.cat([ids[1:-1], self._pairs(ids[:-1], ids[1:])])

    def _pairs(self, first: Tensor, second: Tensor) -> Tensor:
        return (first * _MIXER + second) % _PAIR_BUCKETS + self._vocabulary


def normalised(sums: Tensor) -> Tensor:
    return sums[:, :-1] / (sums[:, -1:] + 1).sqrt()
