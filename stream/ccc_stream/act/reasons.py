"""Why an action is taken, for a program and in words."""

from ccc_core.records.actions import Action, Flagger

HELD = "Held until a moderator has read it"
JUDGED = "Judged toxic by a moderator"

# The model gives every other reason. Nothing flagged a reply of the random sample.
_FLAGGERS: dict[str | None, Flagger | None] = {
    "rule": "rule",
    "watchlist": "rule",
    "unsupported_language": "rule",
    "reported": "user",
    "appeal": "user",
    "requested": "moderator",
    "below_thresholds": None,
    None: None,
}


def flagger(reason: str | None, *, is_watched: bool) -> Flagger | None:
    """A report takes the watchlist's place as the reason, though that had flagged the post."""
    by_reason = _FLAGGERS.get(reason, "model")
    return "rule" if is_watched and by_reason in ("user", "moderator") else by_reason


def in_public(action: Action) -> str:
    """Anyone may read it, so it names no moderator and no rule of the policy."""
    if action.action == "restore":
        return "Restored after review"
    if action.decided_by == "model" or not action.verdict:
        return HELD
    if not (rule := action.broken_rule):
        return JUDGED
    return f"{JUDGED}, under the rule “{rule.name}”" + (f" ({rule.url})" if rule.url else "")
