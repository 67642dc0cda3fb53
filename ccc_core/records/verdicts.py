"""What a moderator made of a decision, for the forum to act on."""

import uuid
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from ccc_core.events.event import as_name
from ccc_core.records.decisions import Decision, Route

Rating = Literal["harmless", "toxic"]


class SiteRule(BaseModel, frozen=True, extra="forbid"):
    """One of the rules that a site gives its users."""

    name: str = Field(min_length=1, max_length=200)
    url: str | None = Field(None, max_length=500, pattern=r"^https?://\S+$")


class Subject(BaseModel, frozen=True, hide_input_in_errors=True):
    """How the forum knows a post. What its events did not say is null."""

    native_id: str | None = Field(None, description="The forum's own id for the post.")
    id_scope: str | None = Field(None, description="Its site, if its event or CCC_SITE names one.")
    url: str | None = None
    author: str | None = None
    community: str | None = None

    @classmethod
    def of(cls, decision: Decision) -> Self:
        known = {key: as_name(decision.metadata.get(key)) for key in ("native_id", "url", "author")}
        return cls(**known, community=decision.community, id_scope=decision.id_scope)


class Verdict(Subject, frozen=True):
    """Keyed by `comment_id`. For each `decision_id` the last record stands. It holds no text."""

    schema_version: Literal[1] = 1
    verdict_id: str = Field(
        default_factory=lambda: uuid.uuid4().hex, description="A redelivery repeats it."
    )
    decision_id: str = Field(description="The decision, and so the version of the post, judged.")
    comment_id: str
    thread_id: str
    text_digest: str | None = Field(None, description="The decision's.")
    verdict: Rating | Literal["retracted"] = Field(
        description="`retracted` undoes the last verdict on this decision."
    )
    verdict_alone: Rating | None = Field(
        None, description="In a two-step rating: the one given before the thread was shown."
    )
    broken_rule: SiteRule | None = Field(
        None, description="With `toxic`: the site's rule that the moderator picked."
    )
    lock_thread: bool = Field(False, description="The moderator asks to lock its thread.")
    moderator: str | None = Field(None, description="Null when the console has no login.")
    judged_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    route: Route = Field(description="The decision's. `allow` is a reply from the random sample.")
    model: str = Field(description="The decision's.")
    reason: str | None = Field(None, description="The decision's.")
    rule: str | None = Field(None, description="The decision's.")
    waited_seconds: float | None = Field(None, description="From the flag to its first verdict.")
    sample_weight: float | None = Field(
        None, description="For a reply from the random sample: how many it stands for."
    )

    @classmethod
    def on(
        cls,
        decision: Decision,
        verdict: Rating | Literal["retracted"],
        moderator: str | None = None,
        alone: Rating | None = None,
    ) -> Self:
        shared = {"decision_id", "comment_id", "thread_id", "text_digest", "route", "model"}
        about = decision.model_dump(include={*shared, "reason", "rule", "sample_weight"})
        about |= dict(Subject.of(decision))
        return cls(**about, verdict=verdict, verdict_alone=alone, moderator=moderator)
