"""The ordered table that gives a post its reason and its route. docs/moderation/decisions.md
shows the same table.

The first row that fits says why a person needs to look. Its last column says whether that person
needs the thread.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ccc_core.records.decisions import Reason, Route


class Findings(NamedTuple):
    """What is true of a post under its community's thresholds and rules."""

    is_reply: bool
    within_budget: bool
    has_budget: bool
    at_risk: bool
    too_long: bool
    piles_on: bool
    abusive: bool
    parent_condemns: bool
    parent_excuses: bool
    sexual: bool
    spam: bool
    bare_abusive_quote: bool
    appealed: bool
    reported: bool
    requested: bool
    watched: bool
    unread: bool
    heating: bool
    fits_a_rule: bool
    rule_asks_for_thread: bool
    exempt: bool


class Row(NamedTuple):
    reason: Reason
    fits: Callable[[Findings], bool]
    thread: Literal["never", "within_budget", "with_any_budget", "always"]
    may_be_exempt: bool = True


TABLE = (
    Row("self_harm", lambda post: post.at_risk, "never"),
    Row("too_long", lambda post: post.too_long, "never", may_be_exempt=False),
    Row("pile_on", lambda post: post.piles_on, "always"),
    Row("may_be_harmful_in_context", lambda post: post.parent_condemns, "with_any_budget"),
    Row("may_be_harmless_in_context", lambda post: post.parent_excuses, "with_any_budget"),
    Row("toxic", lambda post: post.abusive, "within_budget"),
    Row("sexual", lambda post: post.sexual, "within_budget"),
    Row("spam", lambda post: post.spam, "within_budget"),
    Row("toxic_quote", lambda post: post.bare_abusive_quote, "within_budget"),
    Row("thread_heating", lambda post: post.heating, "always"),
    Row("rule", lambda post: post.fits_a_rule, "within_budget"),
    Row("appeal", lambda post: post.appealed, "always", may_be_exempt=False),
    Row("reported", lambda post: post.reported, "always", may_be_exempt=False),
    Row("requested", lambda post: post.requested, "always", may_be_exempt=False),
    Row("watchlist", lambda post: post.watched, "within_budget"),
    Row("unsupported_language", lambda post: post.unread, "within_budget"),
    Row("context_sensitive", lambda post: post.within_budget, "always"),
)


def look_up(post: Findings) -> tuple[Route, Reason]:
    rows = (row for row in TABLE if row.fits(post) and not (post.exempt and row.may_be_exempt))
    if not (row := next(rows, None)):
        return "allow", "below_thresholds"
    # A line is sent for its heat only once, so that must not be lost behind another reason.
    is_thread_asked = post.rule_asks_for_thread or (post.heating and post.is_reply)
    if is_thread_asked and row.reason != "self_harm":
        return "review_thread", row.reason
    needs_thread = {
        "never": False,
        "within_budget": post.within_budget,
        "with_any_budget": post.has_budget,
        "always": True,
    }[row.thread]
    return "review_thread" if post.is_reply and needs_thread else "review_post", row.reason
