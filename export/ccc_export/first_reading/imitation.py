"""Teaches the first reading what a bundle makes of each sentence. It needs no labels."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccc_core.model.bundle import MODEL_FILE, POST_FILE, Bundle
from ccc_core.model.quantiles import threshold
from ccc_core.model.runtime import Floats
from ccc_export.first_reading.answers import Ids
from ccc_export.metrics import POLICY
from ccc_export.model.encoder import OUTPUTS
from ccc_export.model.first_reading import TOKEN_WIDTH, FirstReading
from ccc_export.model.heads import SCORES, PostHead
from ccc_export.model.warm_start import stored_weights
from ccc_export.model.words import Words
from ccc_export.train.loop import best_device, fit
from ccc_export.train.recipe import Schedule

_SENTENCES_AT_ONCE = 128
# A sentence matters from this far under the line of a score that can bring its post to review.
_MARGINS = {"abuse": 0.7, "toxicity": 0.3, "sensitivity": 0.2, "self_harm": 1.5}
_MARGINS |= {"sexual": 0.7, "spam": 0.7}
_WEIGHTS = {"abuse": 5.0, "toxicity": 3.0, "sensitivity": 6.0, "delta": 100.0}
_RISK_WEIGHT = 8.0
_FORGOTTEN_SHARE = 0.2


def imitate(
    bundle: Bundle, sentences: list[Ids], answers: Floats, schedule: Schedule, checkpoint: Path
) -> FirstReading:
    def batches(epoch: int) -> Sequence[Tensor]:
        order = torch.Generator().manual_seed(schedule.seed + epoch)
        return torch.split(torch.randperm(len(sentences), generator=order), _SENTENCES_AT_ONCE)

    torch.manual_seed(schedule.seed)
    weights = stored_weights(bundle.files[MODEL_FILE])
    tokens = _Tokens(weights["encoder.embeddings.word_embeddings.weight"])
    words = Words(tokens.own.num_embeddings)
    words.table = weights["words.table"].half()
    student = FirstReading(tokens, words)
    fit(
        _Imitation(student, sentences, torch.tensor(answers), bundle), batches, schedule, checkpoint
    )
    student.cpu().tokens = tokens.as_one_table()
    return student


class _Tokens(nn.Module):
    """A view of the encoder's own embeddings, which lets a rare token learn from its kin."""

    borrowed: Tensor

    def __init__(self, borrowed: Tensor) -> None:
        super().__init__()
        centred = borrowed - borrowed.mean(dim=0)
        self.register_buffer("borrowed", centred / centred.std(), persistent=False)
        self.view = nn.Linear(borrowed.shape[1], TOKEN_WIDTH)
        self.own = nn.Embedding(len(borrowed), TOKEN_WIDTH)
        nn.init.zeros_(self.own.weight)

    def forward(self, ids: Tensor) -> Tensor:
        distinct, places = torch.unique(ids, return_inverse=True)
        kept = functional.dropout(self.borrowed.new_ones(len(distinct), 1), _FORGOTTEN_SHARE)
        vectors = self.view(self.borrowed[distinct]) + self.own(distinct) * kept
        return functional.embedding(places, vectors)

    @torch.no_grad()
    def as_one_table(self) -> nn.Embedding:
        table = nn.Embedding(*self.own.weight.shape)
        table.weight.copy_(self.view(self.borrowed) + self.own.weight)
        return table


class _Imitation(nn.Module):
    """Marks the first reading's estimates and its risk, for sentences given by their numbers."""

    def __init__(
        self, student: FirstReading, sentences: list[Ids], answers: Tensor, bundle: Bundle
    ) -> None:
        super().__init__()
        self.student, self._sentences, device = student, sentences, best_device()
        self._outputs = answers[:, : len(OUTPUTS)].to(device)
        self._matters = _matters(bundle, answers).to(device)
        self._weights = self._outputs.new_tensor([_WEIGHTS.get(name, 1) for name in OUTPUTS])
        with torch.no_grad():
            student.get_parameter("summary.2.bias")[:-1] = answers[:, : len(OUTPUTS)].mean(dim=0)

    def forward(self, numbers: Tensor) -> Tensor:
        sentences = [self._sentences[number] for number in numbers.tolist()]
        ids, lengths = (
            torch.tensor(each, device=self._outputs.device)
            for each in (list(chain(*sentences)), list(map(len, sentences)))
        )
        found = self.student(ids, lengths)
        estimates = found["sentences"][:, : len(OUTPUTS)]
        errors = functional.huber_loss(estimates, self._outputs[numbers], reduction="none")
        surprise = functional.binary_cross_entropy_with_logits(
            found["risk"] + lengths.log(), self._matters[numbers]
        )
        return torch.add((errors @ self._weights).mean(), surprise, alpha=_RISK_WEIGHT)


def _matters(bundle: Bundle, answers: Tensor) -> Tensor:
    """Near 1 for a sentence that might be flagged as a post, or that is hostile to a "them"."""
    head = PostHead()
    head.load_state_dict(stored_weights(bundle.files[POST_FILE]))
    within_budget = threshold(bundle.manifest.quantiles, POLICY.review_budget)
    logits = head.alone(answers)
    logits[:, SCORES.index("sensitivity")] -= torch.tensor(within_budget).logit(eps=1e-6)
    margins = [
        logits[:, SCORES.index(name)] + margin
        for name, margin in _MARGINS.items()
        if name in (bundle.manifest.outputs or ())
    ]
    margins.append(answers[:, OUTPUTS.index("hostile")] + 1)
    return (3 * torch.stack(margins).amax(dim=0)).sigmoid()
