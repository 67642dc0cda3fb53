"""Trains one of the study's networks, and keeps the epoch that does best on validation posts."""

import math
import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ccc_core.storage.atomic import atomically
from ccc_export.data.example import Example
from ccc_export.metrics import Labels, mean
from ccc_export.study.bertr import TARGETS, Bertr, Setup
from ccc_export.study.split import Split
from ccc_export.train.loop import fit
from ccc_export.train.loss import known_losses

_PATIENCE = 5
# Errors this close are a tie, which goes to the later epoch: it has met more borrowed rows.
_SLACK = {"paper": 0, "multitask": 0.04}
# The labels that rest on five raters in context are the noisiest.
_TARGET_WEIGHTS = (1, 1, 0.5, 0.3, 0.3)
_APPROXIMATE_SHARE = 0.2


class _Marked(nn.Module):
    errors: Tensor
    """Each epoch's on the validation posts. As a buffer, it is in the checkpoint."""

    def __init__(self, model: Bertr, rated: Sequence[Example]) -> None:
        super().__init__()
        self.model = model
        self.register_buffer("errors", torch.full([model.setup.epochs], math.inf))
        # Full weights would let a few bland posts dominate the multitask head's batches.
        self._power = 1 if model.setup.head == "paper" else 0.5
        self._usual = float(np.mean([post.weight**self._power for post in rated]))

    def forward(self, posts: Sequence[Example]) -> Tensor:
        outputs = self.model(posts)
        names = TARGETS[: outputs.shape[1]]
        labels = outputs.new_tensor([[p.labels.get(n, math.nan) for n in names] for p in posts])
        losses = known_losses(outputs, labels, 0) @ outputs.new_tensor(
            _TARGET_WEIGHTS[: len(names)]
        )
        weights = outputs.new_tensor([post.weight**self._power / self._usual for post in posts])
        return torch.mean(losses * weights)


def trained(setup: Setup, split: Split, folder: Path) -> Bertr:
    model, best = Bertr(setup), folder / "best.pt"
    marked = _Marked(model, split.train)

    def goes_on() -> bool:
        epoch, error = int(marked.errors.isfinite().sum()), _error(model, split.validation)
        if error < marked.errors.min() * (1 + _SLACK[setup.head]):
            with atomically(best) as draft:
                torch.save(model.state_dict(), draft)
        marked.errors[epoch] = error
        return epoch - int(marked.errors.argmin()) < _PATIENCE

    fit(marked, partial(_batches, setup, split), setup, folder / "checkpoint.pt", goes_on)
    model.load_state_dict(torch.load(best, weights_only=True))
    return model


def _error(model: Bertr, validation: Sequence[Example]) -> float:
    labels, scores = Labels.of(validation), model.scores(validation, validation)
    truth = np.column_stack([labels.delta, labels.sensitive, labels.s_oc])[:, : scores.shape[1]]
    return mean(((scores - truth) ** 2).sum(axis=1), labels.weight)


def _batches(setup: Setup, split: Split, epoch: int) -> list[list[Example]]:
    """Ratings in context are scarce, so each epoch borrows other posts, by turns."""
    posts, approximate = list(split.train), round(setup.toxicity_rows * _APPROXIMATE_SHARE)
    for is_approximate, rows in ((True, approximate), (False, setup.toxicity_rows - approximate)):
        pool = [post for post in split.toxicity if ("confirming" in post.labels) == is_approximate]
        random.Random(setup.seed).shuffle(pool)
        posts += [pool[(epoch * rows + step) % len(pool)] for step in range(min(rows, len(pool)))]
    rng = random.Random(f"{setup.seed}/{epoch}")
    # Posts of like length share a batch, so that little is spent on padding.
    posts.sort(
        key=lambda post: len(post.text + post.parent * setup.with_parent) + 20 * rng.random()
    )
    batches = [posts[at : at + setup.batch_size] for at in range(0, len(posts), setup.batch_size)]
    return rng.sample(batches, len(batches))
