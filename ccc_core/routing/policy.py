"""From scores to a route, by the rules of a post's community."""

from functools import cached_property, lru_cache
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from ccc_core.model.scores import MITIGATING, Attributes, Evidence, Scorer, Scores
from ccc_core.records.decisions import Reason, Route, fingerprint
from ccc_core.text.watchlist import Watchlist, words

_LIKELY_THREAT = 0.5
_MOST_MATCHES = 20

# Communities that inherit a list share its index.
_indexed = lru_cache(maxsize=16)(Watchlist)


def _has_a_word(entry: str) -> str:
    if not words(entry):
        raise ValueError("has no word in it")
    return entry


Threshold = Annotated[float, Field(ge=0, le=1)]
Entry = Annotated[str, Field(max_length=200), AfterValidator(_has_a_word)]


def lottery(purpose: str, key: str) -> float:
    """A number in [0, 1) that is the same for this key on every worker and in every replay."""
    return int(fingerprint(purpose, key)[:13], 16) / 16**13


class Rules(BaseModel, extra="forbid"):
    """What holds in one community."""

    review_budget: float = Field(
        0.10, ge=0, le=1, description="Share of replies that go to thread review."
    )
    toxicity_threshold: float = Field(
        0.5, ge=0, le=1, description="Toxicity from which a post goes to post review."
    )
    sample_share: float = Field(
        0,
        ge=0,
        le=1,
        description="Share of allowed replies copied, with text, to the sample topic.",
    )
    insult_threshold: Threshold | None = None
    threat_threshold: Threshold | None = None
    identity_attack_threshold: Threshold | None = None
    profanity_threshold: Threshold | None = None
    watchlist: tuple[Entry, ...] = ()
    review_unsupported_language: bool = False

    def route(
        self,
        scores: Scores,
        scorer: Scorer,
        *,
        is_reply: bool,
        quote_toxicity: float | None = None,
        evidence: Evidence | None = None,
    ) -> tuple[Route, Reason]:
        toxic = self._is_toxic(scores.toxicity)
        only_the_quote = self._is_toxic(quote_toxicity) and not toxic
        priority = self.thread_priority(scores, evidence) if is_reply else None
        if priority is not None and priority >= scorer.sensitivity_threshold(self.review_budget):
            if only_the_quote and not self._is_toxic(scores.in_context):
                return "review_thread", "toxic_quote"
            return "review_thread", self._thread_reason(scores, evidence)
        if toxic or self._has_toxic_attribute(scores.attributes):
            return "review_post", "toxic"
        return ("review_post", "toxic_quote") if only_the_quote else ("allow", "below_thresholds")

    def watched(self, text: str) -> tuple[str, ...]:
        """The watchlist's entries that the text holds."""
        return self._watchlist.find(text)[:_MOST_MATCHES] if self.watchlist else ()

    @cached_property
    def _watchlist(self) -> Watchlist:
        return _indexed(self.watchlist)

    def thread_priority(self, scores: Scores, evidence: str | None = None) -> float | None:
        """What the review budget is spent by: a reply's sensitivity, in one of three tiers.

        First come the replies whose parent changes the verdict. Last come threats, which no thread
        excuses, and calm replies that the parent confirms. A model that cannot read the parent has
        only the middle tier.
        """
        if scores.sensitivity is None:
            return None
        if self._is_toxic(scores.toxicity):
            changed, settled = self._is_cleared(scores, evidence), _is_threat(scores)
        else:
            changed, settled = self._is_toxic(scores.in_context), evidence in MITIGATING
        return scores.sensitivity + (1 if changed else -1 if settled else 0)

    def samples(self, comment_id: str) -> bool:
        return self.sample_share > 0 and lottery("sample", comment_id) < self.sample_share

    def _thread_reason(self, scores: Scores, evidence: str | None) -> Reason:
        if not _reads_threads(scores):
            worse = scores.delta is not None and scores.delta < 0
            return "may_be_harmful_in_context" if worse else "may_be_harmless_in_context"
        if not self._is_toxic(scores.toxicity):
            return "may_be_harmful_in_context"
        return "may_be_harmless_in_context" if self._is_cleared(scores, evidence) else "toxic"

    def _is_cleared(self, scores: Scores, evidence: str | None) -> bool:
        excused = evidence in MITIGATING and not self._is_toxic(scores.in_context)
        return excused and not _is_threat(scores)

    def _is_toxic(self, toxicity: float | None) -> bool:
        return toxicity is not None and toxicity >= self.toxicity_threshold

    def _has_toxic_attribute(self, attributes: Attributes | None) -> bool:
        limits = ((score, getattr(self, f"{name}_threshold")) for name, score in attributes or ())
        return any(limit is not None and score >= limit for score, limit in limits)


class Policy(Rules):
    """The default rules, and for each community those that it sets otherwise."""

    label: str = Field("policy", pattern=r"^[\w.-]{1,60}$")
    communities: dict[str, Rules] = {}

    @cached_property
    def name(self) -> str:
        """Identifies all of the rules in every decision."""
        changes = {name: each.model_dump(exclude_unset=True) for name, each in self._listed.items()}
        defaults = self.model_dump(exclude={"label", "communities"}, exclude_none=True)
        if not self.review_unsupported_language:
            del defaults["review_unsupported_language"]  # Policies older than it keep their names.
        return f"{self.label}-{fingerprint(defaults, sorted(changes.items()))[:10]}"

    def rules_for(self, community: str | None) -> Rules:
        return self._merged.get(community.casefold(), self) if community else self

    @property
    def _listed(self) -> dict[str, Rules]:
        return {name.casefold(): rules for name, rules in self.communities.items()}

    @cached_property
    def _merged(self) -> dict[str, Rules]:
        defaults = {name: getattr(self, name) for name in Rules.model_fields}
        return {
            name: Rules.model_construct(**defaults | own.model_dump(exclude_unset=True))
            for name, own in self._listed.items()
        }


def _is_threat(scores: Scores) -> bool:
    return scores.attributes is not None and scores.attributes.threat >= _LIKELY_THREAT


def _reads_threads(scores: Scores) -> bool:
    """Such a model gives its attributes even when the parent is missing."""
    return scores.in_context is not None or scores.attributes is not None
