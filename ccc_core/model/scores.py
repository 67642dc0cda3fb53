"""What a model says about one post, and what the rest of the product asks of a model."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal, NamedTuple, Protocol, Self

from pydantic import BaseModel, Field

from ccc_core.model.stance import Stance
from ccc_core.text.sentences import Span

DECIMALS = 6

Evidence = Literal[
    "agrees_with_abuse", "objects_to_abuse", "hostile_to_people", "hostile_to_things"
]
AGGRAVATING: tuple[Evidence, ...] = ("agrees_with_abuse", "hostile_to_people")
MITIGATING: tuple[Evidence, ...] = ("objects_to_abuse", "hostile_to_things")


class Attributes(BaseModel, frozen=True):
    """The chance of each kind of harm, from the post alone."""

    insult: float
    threat: float
    identity_attack: float
    profanity: float
    sexual: float | None = None
    self_harm: float | None = Field(None, description="That its author is at risk.")
    spam: float | None = None


_REQUIRED_ATTRIBUTES = {
    name for name, field in Attributes.model_fields.items() if field.is_required()
}


class Scores(BaseModel, frozen=True):
    """All but `in_context` and `heat` are of the post alone. Unknown is null, never 0."""

    abuse: float | None = Field(
        None, description="The chance that a moderator acts on it, read alone."
    )
    delta: float | None = Field(
        description="Toxicity alone minus toxicity in context. Positive: it looks worse than it is."
    )
    sensitivity: float | None = Field(description="What the review budget ranks replies by.")
    toxicity: float | None = Field(description="How likely readers are to find it toxic alone.")
    in_context: float | None = Field(None, description="The same as `abuse`, under its parent.")
    heat: float | None = Field(
        None, description="The chance that an attack follows in this line of replies."
    )
    attributes: Attributes | None = None

    @classmethod
    def named(cls, values: Mapping[str, float]) -> Self:
        """The reverse of `by_name`, rounded as records show it."""
        known = {name: round(value, DECIMALS) for name, value in values.items()}
        attributes = known if known.keys() >= _REQUIRED_ATTRIBUTES else None
        return cls.model_validate(
            dict.fromkeys(cls.model_fields) | known | {"attributes": attributes}
        )

    @property
    def alone(self) -> float | None:
        """`abuse`, for which toxicity stands in where a model lacks it."""
        return self.toxicity if self.abuse is None else self.abuse

    @property
    def in_thread(self) -> float:
        """The best estimate of what a moderator, who sees the thread, would do."""
        known = self.in_context, self.alone, self.sensitivity
        return next((score for score in known if score is not None), 0)

    @property
    def highest(self) -> float:
        """What `abuse_threshold` is held against: a post is flagged alone, or under its parent."""
        return max(self.alone or 0, self.in_context or 0)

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
    spans: tuple[Span, ...] = ()
    """The sentences that offend, as offsets into the text that was read."""
    by_community: Callable[[str], Scores] | None = None
    """From a model that has learnt where communities draw their own lines."""
    stance: Stance | None = None

    def in_community(self, community: str | None) -> "Reading":
        if not (community and self.by_community):
            return self
        return self._replace(scores=self.by_community(community))


class Scorer(Protocol):
    @property
    def name(self) -> str:
        """Identifies the weights and their calibration in every decision."""

    @property
    def languages(self) -> Collection[str]:
        """Those that it was tested on."""

    def read(self, text: str, parent: str | None = None) -> Reading: ...

    def sensitivity_threshold(self, review_budget: float) -> float:
        """The sensitivity that this share of replies reaches or exceeds."""

    def check_probes(self) -> None:
        """Raise a `CccError` unless known texts still get their known scores."""
