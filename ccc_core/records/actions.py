"""What the forum is told to do with a post, and what came of it."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from ccc_core.records.verdicts import Rating, SiteRule, Subject

Kind = Literal["hide", "restore", "keep"]
Flagger = Literal["model", "rule", "user", "moderator"]
Outcome = Literal["delivered", "refused", "outdated", "failing", "replay"]


class Action(Subject, frozen=True):
    """A webhook's `data`, and the record of the actions topic. It holds no text."""

    schema_version: Literal[1] = 1
    action_id: str = Field(description="Every attempt and replay repeats it.")
    action: Kind = Field(
        description="`keep` asks for no change: the post was judged, and was not hidden."
    )
    comment_id: str
    thread_id: str
    decision_id: str
    text_digest: str | None = Field(None, description="The decision's.")
    verdict_id: str | None = Field(description="Null when a hold begins or ends by itself.")
    verdict: Rating | Literal["retracted"] | None
    moderator: str | None = None
    broken_rule: SiteRule | None = Field(None, description="The one that the moderator picked.")
    reason: str | None = Field(None, description="The decision's: why the post went to review.")
    rule: str | None = Field(None, description="The policy's rule that the decision names.")
    flagged_by: Flagger | None = Field(
        None, description="What sent the post to review. `rule` includes the watchlist."
    )
    decided_by: Literal["model", "moderator"] | None = Field(
        None, description="`model` when a hold begins or ends by itself."
    )
    author_upheld: int | None = Field(
        None, description="How many of its author's posts stand judged toxic. Null with no author."
    )
    lock_thread: bool = Field(False, description="The moderator asks to close the thread as well.")
    caused_at: datetime
    outcome: Outcome | None = Field(
        None,
        description="Only on the topic. `failing` is not final: the action will be tried again. "
        "`replay` asks for a refused action to be sent again.",
    )
