"""What a model says about one post, and what the rest of the product asks of a model."""

from collections.abc import Collection
from typing import Literal, NamedTuple, Protocol

from pydantic import BaseModel, Field

from ccc_core.events.languages import ENGLISH

Evidence = Literal[
    "agrees_with_abuse", "objects_to_abuse", "hostile_to_people", "hostile_to_things"
]
AGGRAVATING: tuple[Evidence, ...] = ("agrees_with_abuse", "hostile_to_people")
MITIGATING: tuple[Evidence, ...] = ("objects_to_abuse", "hostile_to_things")


class Attributes(BaseModel, frozen=True):
    """The chance of each kind of toxicity, from the post alone."""

    insult: float
    threat: float
    identity_attack: float
    profanity: float


class Scores(BaseModel, frozen=True):
    """All but `in_context` are estimated from the post alone. Unknown is null, never 0."""

    delta: float | None = Field(
        description="Toxicity alone minus toxicity in context. Positive: it looks worse than it is."
    )
    sensitivity: float | None = Field(description="What the review budget ranks replies by.")
    toxicity: float | None = Field(description="How likely readers are to find it toxic alone.")
    in_context: float | None = Field(
        None, description="The chance that it is abusive to someone who has read its parent."
    )
    attributes: Attributes | None = None

    def by_name(self) -> dict[str, float]:
        """Every score that is known, the attributes among them."""
        known = self.model_dump(exclude_none=True)
        attributes: dict[str, float] = known.pop("attributes", {})
        return known | attributes


class Reading(NamedTuple):
    scores: Scores
    cut: bool = False
    """The text was too long, so only its start and its end were read."""
    evidence: Evidence | None = None
    """What about the parent explains `in_context`."""


class Scorer(Protocol):
    @property
    def name(self) -> str:
        """Identifies the weights and their calibration in every decision."""

    def score(self, text: str) -> Scores: ...

    def sensitivity_threshold(self, review_budget: float) -> float:
        """The sensitivity that this share of replies reaches or exceeds."""

    def check_probes(self) -> None:
        """Raise a `CccError` unless known texts still get their known scores."""


def languages_of(scorer: Scorer) -> Collection[str]:
    """A scorer that reads others than English lists them all as `languages`."""
    return getattr(scorer, "languages", (ENGLISH,))


def read(scorer: Scorer, text: str, parent: str | None = None) -> Reading:
    """A scorer that can read a post under its parent offers `read(text, parent)` as well."""
    if hasattr(scorer, "read"):
        reading: Reading = scorer.read(text, parent)
        return reading
    return Reading(scorer.score(text))
