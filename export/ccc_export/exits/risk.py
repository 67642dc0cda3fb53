"""What an exit must foresee: that the whole encoder would have the post flagged."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ccc_core.model.bundle import Bundle
from ccc_core.model.quantiles import threshold
from ccc_core.model.runtime import Graph
from ccc_export.ladder.states import Tapped
from ccc_export.metrics import POLICY

# Calm, and about people: under it, a hostile reply is abusive.
NEUTRAL_PARENT = "My new neighbours moved in on Tuesday."

_STEEPNESS = 3


def margins(bundle: Bundle, windows: Sequence[Tapped], parent: Tapped) -> Tensor:
    """How far each window is past the nearest line of the default policy, in logits."""
    assert bundle.pair
    pair, above = Graph(bundle.pair), parent.answers["embedding"][None].numpy()
    replies = (each.answers["embedding"][None].numpy() for each in windows)
    in_context = [pair.run(reply=reply, parent=above)["in_context"].item() for reply in replies]
    scores = [
        [each.answers["sensitivity"], each.answers["toxicity"], chance]
        for each, chance in zip(windows, in_context, strict=True)
    ]
    sensitive = threshold(bundle.manifest.quantiles, POLICY.review_budget)
    lines = [sensitive, POLICY.toxicity_threshold, POLICY.toxicity_threshold]
    past = torch.tensor(scores).logit(1e-4) - torch.tensor(lines).logit(1e-4)
    return past.max(dim=1).values


def risks(margins: Tensor) -> Tensor:
    """Near misses count in part, which gives more to learn from."""
    return (_STEEPNESS * margins).sigmoid()
