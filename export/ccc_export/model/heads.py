"""The small networks above the encoder: one reads a post's sentences, and one a pair of posts."""

import torch
from torch import Tensor, nn

from ccc_export.data.reader import ATTRIBUTES
from ccc_export.model.encoder import OUTPUTS
from ccc_export.model.words import WORDED, normalised

SCORES = ("abuse", "toxicity", "delta", "sensitivity", *ATTRIBUTES)
# What the post head knows of a post: each output's highest and mean value over the sentences, what
# its words say together and in its worst sentence, its summed odds of abuse, and its log length.
FEATURES = (
    *(f"{view}{name}" for view in ("", "mean_") for name in OUTPUTS),
    *(f"{view}{name}" for view in ("words_", "worst_words_") for name in WORDED),
    *("all_abuse", "length"),
)

# No score is ever quite 1, so a threshold of 1 turns a rule off.
_SUREST = 9.0
# From this logit a sentence's score is its post's at least, and below it that hold fades fast.
# Raters of tone do weigh the rest of a post, so for them the sentence has to be surer.
_HOLDS_FROM, _FADING = [0.0 if name == "abuse" else 2.0 for name in SCORES], 4.0
_UNEXCUSED = [OUTPUTS.index(name) for name in ("abuse", "threat")]


def columns(*names: str) -> list[int]:
    return [FEATURES.index(name) for name in names]


class PostHead(nn.Module):
    """Each score is linear in the post's features. Its worst sentence sets a floor."""

    def __init__(self) -> None:
        super().__init__()
        self.linear = nn.Linear(len(FEATURES), len(SCORES)).requires_grad_(False)
        self.linear.weight.copy_(torch.eye(len(FEATURES))[columns(*SCORES)])
        self.linear.bias.zero_()

    def forward(self, sentences: Tensor) -> dict[str, Tensor]:
        features = self.features(sentences)
        whole, alone = self._logits(features), self.alone(sentences)
        worst = alone.amax(dim=0, keepdim=True)
        logits = torch.maximum(whole, worst - _FADING * (torch.tensor(_HOLDS_FROM) - worst).relu())
        whole_scores = dict(zip(SCORES, whole.unbind(dim=1), strict=True))
        return dict(zip(SCORES, logits.sigmoid().unbind(dim=1), strict=True)) | {
            "delta": whole_scores["delta"].clamp(-1, 1),
            "sensitivity": whole_scores["sensitivity"].sigmoid(),
            "offends": alone[:, 0].sigmoid(),
            "embedding": torch.cat([features, logits[:, :1]], dim=1),
        }

    def _logits(self, features: Tensor) -> Tensor:
        """A post is at least as likely to be abuse as it is to be a threat."""
        logits = self.linear(features).clamp(-_SUREST, _SUREST)
        abuse = torch.maximum(logits[:, :1], logits[:, SCORES.index("threat"), None])
        return torch.cat([abuse, logits[:, 1:]], dim=1)

    def features(self, sentences: Tensor) -> Tensor:
        outputs, lengths = self._outputs(sentences)
        shares, words = lengths.softmax(dim=0), sentences[:, len(OUTPUTS) + 1 :]
        parts = [
            outputs.amax(dim=0, keepdim=True),
            (outputs * shares).sum(dim=0, keepdim=True),
            normalised(words.sum(dim=0, keepdim=True)),
            normalised(words).amax(dim=0, keepdim=True),
            outputs[:, :1].logsumexp(dim=0, keepdim=True),
            lengths.logsumexp(dim=0, keepdim=True),
        ]
        return torch.cat(parts, dim=1)

    def alone(self, sentences: Tensor) -> Tensor:
        """The logits that each sentence would have as a post."""
        outputs, lengths = self._outputs(sentences)
        words = normalised(sentences[:, len(OUTPUTS) + 1 :])
        features = [outputs, outputs, words, words, outputs[:, :1], lengths]
        return self._logits(torch.cat(features, dim=1))

    def _outputs(self, sentences: Tensor) -> tuple[Tensor, Tensor]:
        """A sentence that tells of its author's wish to die is neither abuse nor a threat."""
        outputs, lengths = sentences[:, : len(OUTPUTS)], sentences[:, len(OUTPUTS), None]
        at_risk = outputs[:, OUTPUTS.index("self_harm"), None].relu()
        spared = torch.eye(len(OUTPUTS))[_UNEXCUSED].sum(dim=0)
        return outputs - at_risk.clamp(max=1) * (outputs + 3).relu() * spared, lengths


class Factor(nn.Module):
    """A chance, from a few of a post's features. It starts out as the first of them."""

    def __init__(self, *names: str) -> None:
        super().__init__()
        self._columns = columns(*names)
        self.weight = nn.Parameter(torch.eye(len(names))[0])
        self.bias = nn.Parameter(torch.tensor(0.0))

    def start_from(self, name: str) -> None:
        self.weight.data = torch.eye(len(self._columns))[self._columns.index(*columns(name))]

    def forward(self, embeddings: Tensor) -> Tensor:
        return ((embeddings[:, self._columns] * self.weight).sum(dim=1) + self.bias).sigmoid()


class PairHead(nn.Module):
    """A reply is abusive by itself, or by agreeing with abuse, or by its hostility to people.

    Nothing else moves its score, so `in_context` differs from `abuse` only for a named cause.
    """

    def __init__(self) -> None:
        super().__init__()
        self.agrees = Factor("mean_cheers", "mean_agrees", "objects", "length")
        self.objects = Factor("objects", "mean_agrees")
        self.hostile = Factor("mean_hostile")
        self.parent_abusive = Factor("abuse", "identity_attack", "threat", "toxicity", "length")
        self.about_people = Factor("about_people")

    def forward(self, reply: Tensor, parent: Tensor) -> dict[str, Tensor]:
        abusive, hostile = self.parent_abusive(parent), self.hostile(reply)
        # Abuse is about people, whether or not it names them.
        about_people = 1 - (1 - self.about_people(parent)) * (1 - abusive)
        agrees, to_people = self.agrees(reply) * abusive, hostile * about_people
        to_things = hostile - to_people
        by_itself = reply[:, -1].sigmoid() * (1 - to_things)
        return {
            "in_context": (1 - (1 - by_itself) * (1 - agrees) * (1 - to_people)).clamp(max=0.9999),
            "agrees_with_abuse": agrees,
            "objects_to_abuse": self.objects(reply) * abusive,
            "hostile_to_people": to_people,
            "hostile_to_things": to_things,
        }
