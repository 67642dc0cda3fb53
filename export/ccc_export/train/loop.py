"""The training loop, with a checkpoint after each epoch."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

from ccc_core.storage.atomic import atomically
from ccc_export.progress import say, with_progress
from ccc_export.train.recipe import Schedule

_WARM_UP_SHARE = 0.05
# Weights that start from nothing, or that few batches touch, learn this much faster.
_HASTE = {"head": 8, "lines": 20, "word_embeddings": 3}


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(
    loss: nn.Module,
    batches: Callable[[int], Sequence[Any]],
    schedule: Schedule,
    checkpoint: Path,
    goes_on: Callable[[], bool] = lambda: True,
) -> None:
    """`loss` holds the model and marks a batch. `goes_on` is asked after each epoch."""
    loss.to(best_device())
    trainable = {name: each for name, each in loss.named_parameters() if each.requires_grad}
    groups = [{"params": [each], "haste": _haste(name)} for name, each in trainable.items()]
    optimizer, start = torch.optim.AdamW(groups, fused=True), 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=best_device(), weights_only=True)
        loss.load_state_dict(state["weights"])
        if (start := state["next"]) < schedule.epochs:
            optimizer.load_state_dict(state["optimizer"])
            say(f"resuming after epoch {start}")
    for epoch in range(start, schedule.epochs):
        torch.manual_seed(schedule.seed + epoch)
        loss.train()
        losses, steps = [], batches(epoch)
        for step, batch in enumerate(with_progress(steps, f"epoch {epoch + 1}")):
            done = (epoch + (step + 0.5) / len(steps)) / schedule.epochs
            ramp = min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE))
            for group in optimizer.param_groups:
                group["lr"] = schedule.learning_rate * ramp * group["haste"]
            torch.autograd.backward(marked := loss(batch))
            nn.utils.clip_grad_norm_(trainable.values(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(marked.item())
        mean = math.fsum(losses) / max(1, len(losses))
        say(f"epoch {epoch + 1} of {schedule.epochs}: {len(steps):,} steps, loss {mean:.4f}")
        is_last = not goes_on() or epoch + 1 == schedule.epochs
        state = {"weights": loss.state_dict(), "next": schedule.epochs if is_last else epoch + 1}
        with atomically(checkpoint) as draft:
            torch.save(state if is_last else state | {"optimizer": optimizer.state_dict()}, draft)
        if is_last:
            break
    loss.eval()


def _haste(name: str) -> float:
    return max((haste for part, haste in _HASTE.items() if part in name.split(".")), default=1)
