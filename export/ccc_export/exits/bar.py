"""Sets how calm a post must look to leave early."""

from typing import NamedTuple

import torch
from torch import Tensor

from ccc_core.errors import CccError
from ccc_export.exits.network import risk_per_token

_BARS = torch.arange(-16, 0, 0.05)


class Bar(NamedTuple):
    height: float
    flags: int
    flags_lost: int
    share_leaving: list[float]
    """By exit."""


def highest_bar(risks: Tensor, tokens: Tensor, flagged: Tensor, most_lost: float) -> Bar:
    """`risks` are logits, by window and exit.

    Lost flags are so few that their count is rough, so the risks that were run must fit as well.
    """
    if not flagged.any():
        raise CccError("no validation post is flagged, so no bar can be set; add --natural posts")
    for height in _BARS.flip(0):
        is_calm = risk_per_token(risks, tokens[:, None]) < height
        leaves, exit = is_calm.any(dim=1), is_calm.int().argmax(dim=1)
        lost = (leaves & flagged).sum()
        expected = risks.gather(1, exit[:, None])[leaves].sigmoid().sum()
        if max(lost, expected) <= most_lost * flagged.sum():
            break
    shares = exit[leaves].bincount(minlength=risks.shape[1]) / len(risks)
    rounded = [round(share, 3) for share in shares.tolist()]
    return Bar(round(height.item(), 2), int(flagged.sum()), int(lost), rounded)
