"""How the encoder's answers are marked."""

import math
from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ccc_export.model.encoder import OUTPUTS, SentenceEncoder
from ccc_export.train.corpus import Corpus
from ccc_export.train.lessons import Lesson

_WEIGHTS = {"abuse": 1.5, "toxicity": 0.8, "delta": 1.0, "cheers": 0.7, "flip": 0.15}
_OTHER_WEIGHT, _SENTENCE_WEIGHT = 0.35, 0.6
# These describe a post as a whole. For every other output, its worst sentence speaks.
_AVERAGED = ("delta", "agrees", "cheers", "hostile")
_ABUSE, _DELTA = OUTPUTS.index("abuse"), OUTPUTS.index("delta")


class Loss(nn.Module):
    """Raters draw the line in different places, so a source may shift and sharpen each output."""

    def __init__(self, encoder: SentenceEncoder, corpus: Corpus) -> None:
        super().__init__()
        self.encoder, self._sources = encoder, list(corpus.sources)
        self.lines = nn.Parameter(torch.zeros(2, len(self._sources), len(OUTPUTS)))
        # Where a source has only one answer, a line of its own would explain it all.
        self._has_line = torch.tensor(
            [
                [source.own_line and _has_both_answers(corpus, name, each) for each in OUTPUTS]
                for name, source in corpus.sources.items()
            ]
        )

    def forward(self, lessons: Sequence[Lesson]) -> Tensor:
        sentences = self.encoder([ids for each in lessons for ids in each.sentences])
        sentences = sentences[:, : len(OUTPUTS)]
        ends = list(accumulate(len(each.sentences) for each in lessons))
        sources = [self._sources.index(each.source) for each in lessons]
        shift, log_slope = (self.lines * self._has_line.to(self.lines.device))[:, sources]
        posts = _pooled(sentences.tensor_split(ends[:-1])) * (log_slope / 2).exp() + shift

        labels = [[each.labels.get(name, math.nan) for name in OUTPUTS] for each in lessons]
        losses = known_losses(posts, posts.new_tensor(labels), _DELTA)
        losses = losses @ posts.new_tensor([_WEIGHTS.get(each, _OTHER_WEIGHT) for each in OUTPUTS])
        offends = posts.new_tensor([label for each in lessons for label in each.offends])
        marks = known_losses(sentences[:, _ABUSE, None], offends[:, None]).tensor_split(ends[:-1])
        losses = losses + _SENTENCE_WEIGHT * torch.stack([each.mean() for each in marks])
        weights = posts.new_tensor([each.weight for each in lessons])
        return torch.dot(losses, weights).div(weights.sum())


def known_losses(outputs: Tensor, labels: Tensor, squared: int | None = None) -> Tensor:
    """Cross-entropy, or squared error in one column. A label of NaN costs nothing."""
    known, labels = ~labels.isnan(), labels.nan_to_num()
    losses = functional.binary_cross_entropy_with_logits(outputs, labels, reduction="none")
    if squared is not None:
        losses[:, squared] = (outputs - labels)[:, squared] ** 2
    return losses * known


def _pooled(posts: Sequence[Tensor]) -> Tensor:
    """A soft maximum lets every suspect sentence learn, and not only the worst."""
    outputs = pad_sequence(list(posts), batch_first=True)
    absent = pad_sequence([torch.zeros_like(each) for each in posts], True, -math.inf)
    sharpness = outputs.new_tensor([0 if name in _AVERAGED else 1.5 for name in OUTPUTS])
    return (outputs * (outputs.detach() * sharpness + absent).softmax(dim=1)).sum(dim=1)


def _has_both_answers(corpus: Corpus, source: str, name: str) -> bool:
    examples = corpus.train.get(source, ())
    return len({each.labels[name] >= 0.5 for each in examples if name in each.labels}) == 2
