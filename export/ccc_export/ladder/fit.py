"""Fits a ladder, alone on recorded states or together with its encoder."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn

from ccc_core.records.decisions import fingerprint
from ccc_core.storage.atomic import atomically
from ccc_export.ladder.network import padded
from ccc_export.ladder.states import Tapped
from ccc_export.progress import say, with_progress
from ccc_export.training.batches import shuffled_batches

BATCH_SIZE = 48
LEARNING_RATE = 1.5e-3
WEIGHT_DECAY = 0.05

# A batch reaches few of the table's rows, so each must learn much from its turn.
_TABLE_HASTE = 8
# At the ladder's pace, an encoder would forget what it was pretrained on.
_ENCODER_HASTE = 0.08
_STEPS_BETWEEN_CHECKPOINTS = 300
_WARM_UP_SHARE = 0.03

Loss = Callable[[Tensor, list[int]], Tensor]
"""From the network's outputs, and the places of their windows."""


def checkpoint_for(folder: Path, *plan: object) -> Path:
    """Another plan in the same folder shares the recorded states, and starts its fit afresh."""
    return folder / f"checkpoint-{fingerprint(*plan)[:10]}.pt"


def fit(
    network: nn.Module, windows: Sequence[Tapped], loss: Loss, epochs: int, checkpoint: Path
) -> None:
    """Resumes from `checkpoint`, which it writes every few hundred steps."""
    groups = defaultdict(list)
    for name, weights in network.named_parameters():
        if weights.requires_grad:
            groups[_haste(name)].append(weights)
    clipped = [each for haste in groups if haste != _TABLE_HASTE for each in groups[haste]]
    optimizer = torch.optim.AdamW(
        [{"params": weights, "haste": haste} for haste, weights in groups.items()],
        weight_decay=WEIGHT_DECAY,
        fused=True,
    )
    lengths = [len(each.ids) for each in windows]
    batches = [
        rows
        for epoch in range(epochs)
        for rows in shuffled_batches(lengths, BATCH_SIZE, random.Random(epoch))
    ]
    done = 0
    if checkpoint.exists():
        learnt, moments, done = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(learnt)
        optimizer.load_state_dict(moments)
        say(f"resuming after step {done:,}")
    network.train()
    errors = []
    for step in with_progress(range(done, len(batches)), "fitting"):
        torch.manual_seed(step)
        rows, share = batches[step], (step + 0.5) / len(batches)
        for group in optimizer.param_groups:
            group["lr"] = LEARNING_RATE * group["haste"] * min(share / _WARM_UP_SHARE, 1 - share)
        error = loss(network(padded([windows[row] for row in rows])), rows)
        torch.autograd.backward(error)
        nn.utils.clip_grad_norm_(clipped, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        errors.append(error.item())
        if len(errors) == _STEPS_BETWEEN_CHECKPOINTS or step + 1 == len(batches):
            say(f"step {step + 1:,} of {len(batches):,}: training error {fmean(errors):.4f}")
            errors.clear()
            with atomically(checkpoint) as draft:
                torch.save((network.state_dict(), optimizer.state_dict(), step + 1), draft)
    network.eval()


def _haste(name: str) -> float:
    """What multiplies the learning rate of the weights so named."""
    if name.startswith("encoder."):
        return _ENCODER_HASTE
    return _TABLE_HASTE if ".table." in name else 1


@torch.no_grad()
def predict(network: nn.Module, windows: Sequence[Tapped]) -> Tensor:
    """The network's outputs, in the order of the windows."""
    order = torch.tensor([len(each.ids) for each in windows]).argsort()
    batches = (padded([windows[row] for row in rows]) for rows in torch.split(order, BATCH_SIZE))
    return torch.cat([network(batch) for batch in batches])[order.argsort()]
