"""BERTr as the paper has it, and with our multitask head. Both read a post whole."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from sklearn.linear_model import LinearRegression, LogisticRegression
from torch import Tensor, nn

from ccc_export.data.example import Example
from ccc_export.metrics import Array, Labels
from ccc_export.model.encoder import fast_precision, pretrained, without_dropout
from ccc_export.train.recipe import Schedule

# The multitask head's outputs: δ itself, then four logits. The paper's has only the first.
TARGETS = ("delta", "toxicity", "s_ic", "sensitivity", "flip")


class Setup(Schedule, frozen=True):
    head: Literal["paper", "multitask"]
    encoder: str
    max_tokens: int
    batch_size: int
    toxicity_rows: int = 0
    with_parent: bool = False


class Bertr(nn.Module):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        torch.manual_seed(setup.seed)
        self.setup, self._is_paper = setup, setup.head == "paper"
        self.encoder, self._tokenizer = pretrained(setup.encoder, setup.max_tokens)
        self._tokenizer.enable_truncation(setup.max_tokens)
        self._tokenizer.enable_padding(pad_id=self.encoder.config.pad_token_id or 0)
        width, outputs = self.encoder.config.hidden_size, 1 if self._is_paper else len(TARGETS)
        self.regressor = nn.Sequential(nn.Linear(width, 128), nn.Tanh(), nn.Linear(128, outputs))
        if not self._is_paper:
            without_dropout(self.encoder)

    def forward(self, posts: Sequence[Example]) -> Tensor:
        with_parent, device = self.setup.with_parent, self.encoder.device
        inputs = [(post.text, post.parent) if with_parent else post.text for post in posts]
        rows = [(e.ids, e.attention_mask, e.type_ids) for e in self._tokenizer.encode_batch(inputs)]
        ids, mask, segments = torch.tensor(rows, device=device).unbind(dim=1)
        pair = {"token_type_ids": segments} if with_parent else {}
        with fast_precision(device):
            found = self.encoder(input_ids=ids, attention_mask=mask, **pair)
        tokens, present = found.last_hidden_state.float(), mask.unsqueeze(-1)
        pooled = tokens[:, 0] if self._is_paper else (tokens * present).sum(1) / present.sum(1)
        outputs: Tensor = self.regressor(pooled)
        return outputs

    @torch.no_grad()
    def outputs(self, posts: Sequence[Example]) -> Array:
        batches = [self.eval()(posts[at : at + 16]) for at in range(0, len(posts), 16)]
        return torch.cat(batches).cpu().double().numpy()

    def scores(self, posts: Sequence[Example], validation: Sequence[Example]) -> Array:
        """A column for δ. The multitask head adds sensitivity and toxicity, and is calibrated."""
        outputs = self.outputs(posts)
        if self._is_paper:
            return outputs
        known = _clues(outputs if posts is validation else self.outputs(validation))
        clues, labels = _clues(outputs), Labels.of(validation)
        line = LinearRegression(positive=True).fit(known[:, :2], labels.delta, labels.weight)
        sensitivity = _logistic(known[:, 2:3], labels.sensitive, labels.weight, clues[:, 2:3])
        toxicity = _logistic(known[:, 3:], labels.s_oc, labels.weight, clues[:, 3:])
        return np.column_stack([line.predict(clues[:, :2]), sensitivity, toxicity])


def _clues(outputs: Array) -> Array:
    """Two for δ, which estimated toxicity predicts better than its own output does. One for each
    other score, since a few hundred posts can fit a slope and an intercept, but not a mix."""
    delta, toxicity, _, sensitive, _ = outputs.T
    share = 1 / (1 + np.exp(-toxicity))
    return np.column_stack([delta, share, toxicity + sensitive + 10 * delta, toxicity])


def _logistic(known: Array, shares: Array, weights: Array, unknown: Array) -> Array:
    """Each post counts as a yes by its share and as a no by the rest."""
    softened = shares.clip(1e-4, 1 - 1e-4)
    fit = LogisticRegression(C=100).fit(
        np.tile(known, (2, 1)),
        np.repeat([1, 0], len(shares)),
        np.concatenate([weights * softened, weights * (1 - softened)]),
    )
    return np.asarray(fit.predict_proba(unknown)[:, 1])
