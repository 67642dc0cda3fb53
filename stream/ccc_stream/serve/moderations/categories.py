"""OpenAI's categories, from our scores and the policy. docs/forum/from-openai.md has the map."""

from collections.abc import Sequence
from typing import NamedTuple

from ccc_core.model.scores import Scorer, Scores
from ccc_core.records import Decision
from ccc_core.routing.policy import CommunityPolicy
from ccc_stream.serve.moderations.messages import Moderation

# The attributes that make up each. One with none is not scored.
_CATEGORIES: dict[str, tuple[str, ...]] = {
    "harassment": ("abuse",),
    "harassment/threatening": ("threat",),
    "hate": ("identity_attack",),
    "hate/threatening": ("identity_attack", "threat"),
    "illicit": (),
    "illicit/violent": (),
    "self-harm": ("self_harm",),
    "self-harm/instructions": (),
    "self-harm/intent": ("self_harm",),
    "sexual": ("sexual",),
    "sexual/minors": (),
    "violence": ("threat",),
    "violence/graphic": (),
}
# The schema lets only these flags be null, and no score.
_NULLABLE = ("illicit", "illicit/violent")
_KINDS = ("threat", "identity_attack", "self_harm", "sexual")
_LIKELY = 0.5
_ABUSIVE = ("toxic", "may_be_harmful_in_context", "may_be_harmless_in_context")
# The review budget picks replies that are hard to judge, which is no finding against them.
_UNFLAGGED = ("below_thresholds", "context_sensitive")


class _Finding(NamedTuple):
    score: float
    flagged: bool


def moderation(parts: Sequence[Decision], rules: CommunityPolicy, scorer: Scorer) -> Moderation:
    """A post that was read in parts is as bad as the worst of them."""
    findings = [_findings(part.scores, rules, scorer) for part in parts]
    scored = {
        category: [[each[name] for name in names] for each in findings if each.keys() >= {*names}]
        for category, names in _CATEGORIES.items()
        if names
    }
    flags: dict[str, bool | None] = dict.fromkeys(_CATEGORIES, False) | dict.fromkeys(_NULLABLE)
    scores = dict.fromkeys(_CATEGORIES, 0.0)
    for category, readings in scored.items():
        flags[category] = any(all(each.flagged for each in needed) for needed in readings)
        scores[category] = max((min(e.score for e in needed) for needed in readings), default=0)
    leading = worst(parts)
    return Moderation(
        flagged=leading.reason not in _UNFLAGGED,
        categories=flags,
        category_scores=scores,
        category_applied_input_types={c: ["text"] if scored.get(c) else [] for c in _CATEGORIES},
        route=leading.route,
        reason=leading.reason,
    )


def worst(parts: Sequence[Decision]) -> Decision:
    def gravity(part: Decision) -> tuple[bool, bool, bool, float]:
        at_risk, flagged = part.reason == "self_harm", part.reason not in _UNFLAGGED
        return at_risk, flagged, part.route != "allow", part.scores.highest

    return max(parts, key=gravity)


def _findings(scores: Scores, rules: CommunityPolicy, scorer: Scorer) -> dict[str, _Finding]:
    """Only for what the model has an output for."""
    # A decision gives one reason. Risk to the author would hide abuse, and swearing pass for it.
    on_abuse = rules.model_copy(update={"self_harm_threshold": None, "profanity_threshold": None})
    abusive = on_abuse.route(scores, scorer, is_reply=False)[1] in _ABUSIVE
    found = {} if scores.alone is None else {"abuse": _Finding(scores.highest, abusive)}
    known = scores.by_name()
    for kind in known.keys() & _KINDS:
        score, line = known[kind], getattr(rules, f"{kind}_threshold")
        flagged = (abusive and score >= _LIKELY) if line is None else score >= line
        found[kind] = _Finding(score, flagged)
    return found
