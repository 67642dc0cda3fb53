"""Each community's thresholds and rules, and what they make of a post's scores."""

from functools import cached_property, lru_cache
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from ccc_core import limits
from ccc_core.model.scores import MITIGATING, Scorer, Scores
from ccc_core.records.decisions import Reason, Route, fingerprint
from ccc_core.records.verdicts import SiteRule
from ccc_core.routing.table import Findings, look_up
from ccc_core.rules.rule import Matches, Rule, RuleBook
from ccc_core.text.watchlist import Watchlist, words

_LIKELY = 0.5
_MOST_RULES = 1_000
_MOST_MATCHES = 20
# A parent that moves a score by less has only nudged it across the line.
_REAL_MOVE = 0.15
_LINES = ("abuse_threshold", "toxicity_threshold")
_KINDS_OF_ABUSE = ("insult", "threat", "identity_attack", "profanity")

# Communities that inherit a list share its index.
_indexed = lru_cache(maxsize=16)(Watchlist)


def _has_a_word(entry: str) -> str:
    if not words(entry):
        raise ValueError("has no word in it")
    return entry


def _is_a_crowd(authors: int) -> int:
    if authors == 1:
        raise ValueError("must be 2 or more, or 0 to find no pile-ons")
    return authors


Threshold = Annotated[float, Field(ge=0, le=1)]
Entry = Annotated[str, Field(max_length=200), AfterValidator(_has_a_word)]


def lottery(purpose: str, key: str) -> float:
    """A number in [0, 1) that is the same for this key on every worker and in every replay."""
    return int(fingerprint(purpose, key)[:13], 16) / 16**13


class Circumstances(NamedTuple):
    """What bears on a route besides the scores."""

    evidence: str | None = None
    second_opinion: float | None = None
    """Another scorer's toxicity, which takes the place of the post's own scores."""
    cut: bool = False
    appealed: bool = False
    reported: bool = False
    requested: bool = False
    watched: bool = False
    understood: bool = True
    piles_on: bool = False
    heating: bool = False
    matches: Matches = Matches()
    quote: Scores | None = None
    """Of the passages that the post quotes, if it does not answer them."""


class CommunityPolicy(BaseModel, extra="forbid"):
    """What holds in one community: its thresholds, its watchlist and its named rules."""

    abuse_threshold: Threshold | None = Field(
        0.5, description="The chance of abuse from which a post goes to review."
    )
    toxicity_threshold: Threshold | None = Field(
        None, description="Routes on toxicity: in place of abuse, unless that is set as well."
    )
    review_budget: float = Field(
        0.02, ge=0, le=1, description="Share of replies that go to thread review."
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
    self_harm_threshold: Threshold | None = 0.5
    sexual_threshold: Threshold | None = None
    spam_threshold: Threshold | None = None
    heat_threshold: Threshold | None = None
    pile_on_threshold: Threshold = 0.1
    pile_on_authors: Annotated[int, AfterValidator(_is_a_crowd)] = Field(
        3, ge=0, le=limits.PILE_ON_POSTS
    )
    pile_on_minutes: float = Field(60, gt=0, le=7 * 24 * 60)
    watchlist: tuple[Entry, ...] = ()
    review_unsupported_language: bool = False
    site_rules: tuple[SiteRule, ...] = Field(
        (), max_length=9, description="What a moderator picks from, each with a digit's key."
    )
    rules: tuple[Rule, ...] = Field((), max_length=_MOST_RULES)

    @model_validator(mode="after")
    def _one_line_replaces_the_other(self) -> Self:
        """Or a lenient `toxicity_threshold` would be undone by the default for abuse."""
        lines = self.model_dump(include=set(_LINES), exclude_unset=True, exclude_none=True)
        for name in _LINES:
            setattr(
                self, name, lines.get(name) if lines else CommunityPolicy.model_fields[name].default
            )
        if not lines:
            self.model_fields_set.difference_update(_LINES)  # So that a community inherits both.
        return self

    def route(
        self,
        scores: Scores,
        scorer: Scorer,
        *,
        is_reply: bool,
        quote_toxicity: float | None = None,
        given: Circumstances = Circumstances(),  # noqa: B008
    ) -> tuple[Route, Reason]:
        """`quote_toxicity` is the score of a passage that the post quotes and does not answer."""
        alone, move = self._is_abusive_alone(scores, given.second_opinion), _move(scores)
        in_context = _reaches(scores.in_context, self._line)
        routes_on_abuse = self.abuse_threshold is not None and given.second_opinion is None
        by_kind = any(self._has(scores, kind) for kind in _KINDS_OF_ABUSE)
        priority = self.thread_priority(scores, given.evidence) if is_reply else None
        review = given.matches.review
        findings = Findings(
            is_reply=is_reply,
            within_budget=_reaches(priority, scorer.sensitivity_threshold(self.review_budget)),
            has_budget=self.review_budget > 0,
            at_risk=self._has(scores, "self_harm"),
            too_long=given.cut,
            piles_on=given.piles_on,
            abusive=alone or by_kind or (in_context and routes_on_abuse),
            parent_condemns=not alone and in_context and move >= _REAL_MOVE,
            parent_excuses=alone and not by_kind and self._is_excused(scores),
            sexual=self._has(scores, "sexual"),
            spam=self._has(scores, "spam"),
            bare_abusive_quote=_reaches(quote_toxicity, self._line),
            appealed=given.appealed,
            reported=given.reported,
            requested=given.requested,
            watched=given.watched,
            unread=self.review_unsupported_language and not given.understood,
            heating=given.heating,
            fits_a_rule=review is not None,
            rule_asks_for_thread=review is not None and review.route == "review_thread",
            exempt=self._exemption(scores, given) is not None,
        )
        return look_up(findings)

    def rule_behind(self, route: Route, scores: Scores, given: Circumstances) -> Rule | None:
        """The one for a decision to name."""
        if route != "allow":
            return given.matches.review
        return self._exemption(scores, given) or next(iter(given.matches.exemptions), None)

    @cached_property
    def book(self) -> RuleBook:
        return RuleBook(self.rules)

    @property
    def reads_heat(self) -> bool:
        """Whether a route may depend on `heat` other than through `heat_threshold`."""
        return self.book.reads_heat

    def watched(self, text: str) -> tuple[str, ...]:
        """The watchlist's entries that the text holds."""
        return self._watchlist.find(text)[:_MOST_MATCHES] if self.watchlist else ()

    @cached_property
    def _watchlist(self) -> Watchlist:
        return _indexed(self.watchlist)

    def thread_priority(self, scores: Scores, evidence: str | None = None) -> float | None:
        """What the review budget is spent by: a reply's sensitivity, in one of three tiers.

        First come the replies whose parent changes the verdict. Last come threats, which no thread
        excuses, and calm replies that object to abuse.
        """
        if scores.sensitivity is None:
            return None
        if self._is_abusive_alone(scores):
            changed, settled = self._is_excused(scores), _is_threat(scores)
        else:
            # Under a policy of toxicity, `abuse` may be over the line with no help from the parent.
            was_over = _reaches(scores.alone, self._line)
            changed = _reaches(scores.in_context, self._line) and not was_over
            settled = evidence in MITIGATING
        return scores.sensitivity + (1 if changed else -1 if settled else 0)

    def samples(self, comment_id: str) -> bool:
        return self.sample_share > 0 and lottery("sample", comment_id) < self.sample_share

    @property
    def _line(self) -> float | None:
        return self.toxicity_threshold if self.abuse_threshold is None else self.abuse_threshold

    def _is_abusive_alone(self, scores: Scores, second_opinion: float | None = None) -> bool:
        own = scores.alone, scores.toxicity
        abuse, toxicity = own if second_opinion is None else (second_opinion, second_opinion)
        return _reaches(abuse, self.abuse_threshold) or _reaches(toxicity, self.toxicity_threshold)

    def _exemption(self, scores: Scores, given: Circumstances) -> Rule | None:
        """The first exempting rule that names each grave thing that the post may be."""
        if not (rules := given.matches.exemptions):
            return None
        grave = {kind for kind in ("threat", "self_harm") if self._may_be(scores, kind)}
        if given.quote and self._may_be(given.quote, "threat"):
            grave.add("threat")
        # No score says which kind of abuse a parent reveals, so it may be a threat.
        if _reaches(scores.in_context, self._line) and (
            given.evidence == "agrees_with_abuse" or not _reaches(scores.alone, self._line)
        ):
            grave |= {"threat", "in_context"}
        return next((rule for rule in rules if all(map(rule.names, grave))), None)

    def _may_be(self, scores: Scores, attribute: str) -> bool:
        return self._has(scores, attribute) or _reaches(scores.by_name().get(attribute), _LIKELY)

    def _is_excused(self, scores: Scores) -> bool:
        is_cleared = _move(scores) <= -_REAL_MOVE and not _reaches(scores.in_context, self._line)
        return is_cleared and not _is_threat(scores)

    def _has(self, scores: Scores, attribute: str) -> bool:
        score = getattr(scores.attributes, attribute) if scores.attributes else None
        return _reaches(score, getattr(self, f"{attribute}_threshold"))


class Policy(CommunityPolicy):
    """The default rules, and for each community those that it sets otherwise."""

    label: str = Field("policy", pattern=r"^[\w.-]{1,60}$")
    communities: dict[str, CommunityPolicy] = {}

    @cached_property
    def name(self) -> str:
        """Identifies all of the rules in every decision."""
        changes = {name: each.model_dump(exclude_unset=True) for name, each in self._listed.items()}
        defaults = self.model_dump(exclude={"label", "communities"}, exclude_none=True)
        return f"{self.label}-{fingerprint(defaults, sorted(changes.items()))[:10]}"

    @property
    def rule_names(self) -> set[str]:
        return {rule.name for each in (self, *self.communities.values()) for rule in each.rules}

    def for_community(self, community: str | None) -> CommunityPolicy:
        return self._merged.get(community.casefold(), self) if community else self

    @property
    def _listed(self) -> dict[str, CommunityPolicy]:
        return {name.casefold(): rules for name, rules in self.communities.items()}

    @cached_property
    def _merged(self) -> dict[str, CommunityPolicy]:
        return {name: self._overlaid_with(own) for name, own in self._listed.items()}

    def _overlaid_with(self, own: CommunityPolicy) -> CommunityPolicy:
        values = {name: getattr(self, name) for name in CommunityPolicy.model_fields}
        values |= {name: getattr(own, name) for name in own.model_fields_set}
        values["rules"] = _combined(own.rules, self.rules)
        return CommunityPolicy.model_construct(**values)


def _combined(own: tuple[Rule, ...], inherited: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """A community's rules come first, and each replaces the top level's of the same name."""
    names = {rule.name for rule in own}
    return own + tuple(rule for rule in inherited if rule.name not in names)


def _is_threat(scores: Scores) -> bool:
    return scores.attributes is not None and scores.attributes.threat >= _LIKELY


def _move(scores: Scores) -> float:
    """How far the parent raised the score."""
    return 0 if scores.in_context is None else scores.in_context - (scores.alone or 0)


def _reaches(score: float | None, threshold: float | None) -> bool:
    return score is not None and threshold is not None and score >= threshold
