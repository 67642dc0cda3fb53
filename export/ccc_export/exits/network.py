"""The exits: each estimates the encoder's embedding, and the risk that the post is flagged."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccc_export.ladder.network import Head, Rung, Windows, Words, samples
from ccc_export.ladder.states import Tapped
from ccc_export.thread.outputs import OUTPUTS

WIDTH = 96

# Toxicity and sensitivity are made of the first three, and δ is a twentieth the size of a logit.
_OUTPUT_WEIGHTS = {"delta": 300, "s_oc": 4, "sensitive": 6}
_RISK_WEIGHT = 3


class Exit(nn.Module):
    """Its outputs are the logit of the risk, then the embedding."""

    def __init__(self, tokens: Tensor, means: Tensor, typical: Tensor) -> None:
        super().__init__()
        self.rung = Rung(tokens, WIDTH)
        self.head = Head(means, WIDTH, 1 + len(typical))
        self.head.out.bias.data[1:] = typical

    def forward(
        self, states: Tensor, carried: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        carried = self.rung(states, carried, mask)
        return carried, self.head(states, carried, mask)


class Exits(nn.Module):
    def __init__(self, vocabulary: int, windows: Sequence[Tapped]) -> None:
        super().__init__()
        typical = torch.stack([each.answers["embedding"] for each in windows]).mean(dim=0)
        self.words = Words(vocabulary, WIDTH)
        self.exits = nn.ModuleList(Exit(*sample, typical) for sample in samples(windows))

    def forward(self, windows: Windows) -> Tensor:
        """By window, exit and output."""
        carried, outputs = self.words(windows.ids), []
        for each, states in zip(self.exits, windows.states, strict=True):
            carried, found = each(states, carried, windows.mask)
            outputs.append(found)
        return torch.stack(outputs, dim=1)


def exit_loss(outputs: Tensor, risks: Tensor, embeddings: Tensor) -> Tensor:
    """A risky post will not leave, so its estimate matters little."""
    risks = risks[:, None].expand(outputs.shape[:2])
    errors = (outputs[..., 1:] - embeddings[:, None]).square()
    weights = torch.tensor([float(_OUTPUT_WEIGHTS.get(name, 1)) for name in OUTPUTS])
    named, pooled = errors[..., : len(OUTPUTS)], errors[..., len(OUTPUTS) :]
    estimate = (named * weights).mean(dim=2) + 4 * pooled.mean(dim=2)
    risk = functional.binary_cross_entropy_with_logits(outputs[..., 0], risks)
    return _RISK_WEIGHT * risk + (estimate * (1 - 0.8 * risks)).mean()


def risk_per_token(risk: Tensor, tokens: Tensor) -> Tensor:
    """Every lost flag counts the same, but a long post that leaves saves more than a short one."""
    return risk - tokens.log()
