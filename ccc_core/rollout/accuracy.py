"""Which of two models agrees more with the moderators."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from ccc_core.rollout.intervals import Array, Estimate, bootstrap
from ccc_core.rollout.trials import Opinion, Trial


class Judged(NamedTuple):
    trial: Trial
    toxic: bool
    weight: float = 1
    text: str | None = None


class Measure(BaseModel, frozen=True):
    """Each with its 95% interval. Null if these posts cannot give it."""

    live: Estimate | None
    candidate: Estimate | None
    gain: Estimate | None = Field(description="Candidate less live, on the same resamples.")


class Dispute(Trial, frozen=True):
    toxic: bool
    text: str | None


class Accuracy(BaseModel, frozen=True):
    posts: int
    toxic: int
    auc: Measure
    recall: Measure = Field(description="The share of toxic posts that go to review.")
    precision: Measure = Field(description="The share of reviewed posts that are toxic.")
    disputes: list[Dispute] = Field(description="Posts that just one of the two would flag.")


def accuracy(judged: Sequence[Judged], top: int) -> Accuracy:
    toxic = np.array([each.toxic for each in judged], dtype=float)
    sides = {
        "live": _answers([each.trial.live for each in judged]),
        "candidate": _answers([each.trial.candidate for each in judged]),
    }

    def measure(weight: Array) -> dict[str, float]:
        live, candidate = (_measures(toxic, *answers, weight) for answers in sides.values())
        gain = {name: candidate[name] - live[name] for name in live}
        named = {"live": live, "candidate": candidate, "gain": gain}
        return {f"{name} {side}": v for side, each in named.items() for name, v in each.items()}

    found = bootstrap(measure, np.array([each.weight for each in judged], dtype=float))
    measures = {
        name: Measure(**{side: found.get(f"{name} {side}") for side in Measure.model_fields})
        for name in ("auc", "recall", "precision")
    }
    disputed = [j for j in judged if _is_flagged(j.trial.live) != _is_flagged(j.trial.candidate)]
    # The candidate's mistakes come first, and of those the toxic posts that it lets through.
    disputed.sort(key=lambda j: (_is_flagged(j.trial.candidate) == j.toxic, not j.toxic))
    disputes = [Dispute(**dict(j.trial), toxic=j.toxic, text=j.text) for j in disputed[:top]]
    return Accuracy(posts=len(judged), toxic=int(toxic.sum()), disputes=disputes, **measures)


def _is_flagged(opinion: Opinion) -> bool:
    return opinion.route != "allow"


def _answers(opinions: Sequence[Opinion]) -> tuple[Array, Array]:
    """The rank of each post's score, and whether it is flagged."""
    ranks = np.unique([each.scores.in_thread for each in opinions], return_inverse=True)[1]
    return ranks.astype(float), np.array(list(map(_is_flagged, opinions)), dtype=float)


def _measures(toxic: Array, ranks: Array, flagged: Array, weight: Array) -> dict[str, float]:
    bad, good = (np.bincount(ranks.astype(int), weight * each) for each in (toxic, 1 - toxic))
    found = weight @ (toxic * flagged)
    fractions = {
        # A tie between a toxic and a harmless post counts half.
        "auc": (bad @ (good.cumsum() - good / 2), bad.sum() * good.sum()),
        "recall": (found, weight @ toxic),
        "precision": (found, weight @ flagged),
    }
    return {name: part / whole if whole else np.nan for name, (part, whole) in fractions.items()}
