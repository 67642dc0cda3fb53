"""The records of the routing topics: decisions and withdrawals."""

import hashlib
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic.json_schema import SkipJsonSchema

from ccc_core import limits
from ccc_core.errors import CccError, explain
from ccc_core.events.event import as_name
from ccc_core.model.scores import Evidence, Scores

Route = Literal["review_thread", "review_post", "allow"]
ROUTES: tuple[Route, ...] = ("review_thread", "review_post", "allow")

Reason = Literal[
    "may_be_harmless_in_context",
    "may_be_harmful_in_context",
    "context_sensitive",
    "toxic",
    "self_harm",
    "sexual",
    "spam",
    "toxic_quote",
    "too_long",
    "watchlist",
    "reported",
    "unsupported_language",
    "pile_on",
    "thread_heating",
    "rule",
    "appeal",
    "requested",
    "below_thresholds",
]
REASONS_IN_WORDS: dict[str, str] = {
    "may_be_harmless_in_context": "Looks abusive alone, but may be harmless in its thread",
    "may_be_harmful_in_context": "May be worse in its thread than it looks alone",
    "context_sensitive": "Readers may judge it differently once they have seen its thread",
    "toxic": "Looks abusive",
    "self_harm": "Its author may be at risk of self-harm",
    "sexual": "Looks sexual",
    "spam": "Looks like spam",
    "toxic_quote": "It quotes an abusive passage, and does not answer it",
    "too_long": "Too long for the model to read whole",
    "watchlist": "Holds a word from the watchlist",
    "reported": "Reported by users",
    "unsupported_language": "In a language that the model cannot read",
    "pile_on": "One of several people who round on the same person",
    "thread_heating": "This exchange is heating up, and an attack may follow",
    "rule": "It fits one of the policy's rules",
    "appeal": "Its author has appealed",
    "requested": "A moderator asked to see it",
    "below_thresholds": "Nothing to review",
    "superseded": "A newer decision replaces it",
    "deleted": "The comment was deleted",
}
EVIDENCE_IN_WORDS: dict[str, str] = {
    "agrees_with_abuse": "It agrees with a hateful or abusive post",
    "objects_to_abuse": "It objects to a hateful or abusive post",
    "hostile_to_people": "It is hostile, and the post that it answers is about people",
    "hostile_to_things": "It is hostile, but the post that it answers is not about people",
}

Status = Literal["root", "found", "missing", "deleted"]

NoScore = Literal[
    "empty",
    "too_long",
    "unsupported_language",
    "rate_limited",
    "quota",
    "timeout",
    "unavailable",
    "malformed_reply",
    "refused",
]


def fingerprint(*parts: object) -> str:
    return hashlib.blake2b(orjson.dumps(parts), digest_size=16).hexdigest()


class Ancestor(BaseModel, frozen=True):
    id: str | None = Field(description="Null when the event gave `parent_text` and no `parent_id`.")
    text: str | None = Field(description="Null on the allow topic.")
    truncated: bool = False
    author: str | None = Field(None, description="Its `metadata.author`. Null on the allow topic.")
    written_at: datetime | None = None
    links: tuple[str, ...] = Field((), description="As in a decision.")


class Context(BaseModel, frozen=True):
    status: Status
    ancestors: tuple[Ancestor, ...] = Field((), description="From the parent upward.")
    more_above: bool = Field(False, description="The last ancestor answers a post as well.")


class PerspectiveScores(BaseModel, frozen=True):
    """Perspective's TOXICITY. Unknown is null, never 0."""

    alone: float | None
    with_parent: float | None = Field(description="Only in thread review, with a known parent.")
    reason: NoScore | None = Field(description="Why a score that was wanted is null.")


class _Record(BaseModel, frozen=True, hide_input_in_errors=True):
    schema_version: Literal[1] = 1
    decision_id: str = Field(description="A redelivery repeats it.")
    comment_id: str
    decided_at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Decision(_Record, frozen=True):
    """Where a comment should go, and why."""

    revision: int = Field(description="For each comment, the highest revision stands.")
    thread_id: str
    parent_id: str | None
    id_scope: str | None = Field(None, description="Its site, if its event or CCC_SITE names one.")
    route: Route
    reason: Reason | str = Field(description="A later release may add reasons.")
    evidence: Evidence | str | None = Field(
        None, description="What about the parent explains `scores.in_context`."
    )
    rule: str | None = Field(
        None, description="The policy's rule that asks for its review, or that exempts it."
    )
    failed_rules: SkipJsonSchema[tuple[str, ...]] = Field(
        (), exclude=True, description="For the process that made it to count. No record has it."
    )
    pile_on: str | None = Field(None, description="Shared by the posts of one pile-on.")
    model: str
    models: tuple[str, ...] = Field((), description="Each model that scored it, `model` first.")
    policy: str | None = Field(None, description="Names the policy whose rules gave the route.")
    community: str | None = None
    language: str | None = Field(
        None, description="Its event's, or else detected, or else its thread's. Null if in doubt."
    )
    understood: bool = Field(
        True, description="False if the model was not tested on its language: distrust the scores."
    )
    text: str | None = Field(description="The whole post, less markup. Null on the allow topic.")
    links: tuple[str, ...] = Field(
        (), description="Its links' and images' addresses, for showing. None on the allow topic."
    )
    written_at: datetime | None = Field(None, description="The time that its event gave.")
    text_digest: str | None = Field(None, description="Changes only when the post's text does.")
    watchlist: tuple[str, ...] = Field((), description="The watchlist's entries that it holds.")
    reports: int = Field(0, description="How many times users have reported it.")
    report_reasons: tuple[str, ...] = Field((), description="The first few that reporters gave.")
    appeals: int = Field(0, description="How many times its author has appealed.")
    appeal_reason: str | None = Field(None, description="What the latest appeal says.")
    requested: bool = Field(False, description="A moderator has asked to see it.")
    metadata: dict[str, Any]
    scores: Scores
    spans: tuple[tuple[int, int], ...] = Field(
        (), description="The sentences that offend, as offsets into `text` in Unicode code points."
    )
    quote_toxicity: float | None = Field(
        None, description="Toxicity of the passages that it quotes, which `scores` leaves out."
    )
    perspective: PerspectiveScores | None = Field(None, description="Null unless it is turned on.")
    context: Context
    sample_weight: float | None = Field(
        None, description="On the sample topic: how many replies this one stands for."
    )

    def without_text(self) -> Self:
        ancestors = tuple(Ancestor(id=each.id, text=None) for each in self.context.ancestors)
        context = self.context.model_copy(update={"ancestors": ancestors})
        return self.model_copy(update={"text": None, "links": (), "spans": (), "context": context})

    def as_ancestor(self) -> Ancestor:
        text = (self.text or "")[: limits.ANCESTOR_CHARS]
        return Ancestor(
            id=self.comment_id,
            text=text,
            truncated=text != (self.text or ""),
            author=as_name(self.metadata.get("author")),
            written_at=self.written_at,
            links=self.links,
        )


def why(decision: Decision) -> str:
    """The reason and its evidence, for people. A name from a later release is shown as it is."""
    sentences = [REASONS_IN_WORDS.get(decision.reason, decision.reason)]
    if decision.rule:
        verb = "Exempt by" if decision.route == "allow" else "It fits"
        said = [f"{verb} the rule “{decision.rule}”"]
        sentences = said if decision.reason == "rule" else sentences + said
    if decision.evidence:
        sentences.append(EVIDENCE_IN_WORDS.get(decision.evidence, decision.evidence))
    if not decision.understood and decision.reason != "unsupported_language":
        sentences.append("The model cannot read its language, so the scores say little")
    if decision.watchlist:
        sentences.append(f"On the watchlist: {', '.join(decision.watchlist)}")
    if decision.reports:
        sentences.append(f"It has {decision.reports:,} report{'s' * (decision.reports > 1)}")
    return ". ".join(sentences) + "."


def author_key(author: str | None) -> str | None:
    """Stands for an author wherever the name itself must not outlive an erasure."""
    return fingerprint("author", author)[:16] if author else None


class Erased(BaseModel, frozen=True):
    """A thread or an author to forget, for a reader that remembers posts longer than workers do."""

    before: datetime
    thread_id: str | None = None
    author_key: str | None = None
    id_scope: str | None = None
    prefixed: bool = Field(False, description="The ids of its posts begin with `id_scope`.")


class Withdrawal(_Record, frozen=True):
    """Takes back an earlier decision."""

    revision: int | None = Field(
        description="Null, which only the first release wrote, is final: no later record counts."
    )
    thread_id: str | None
    route: Literal["withdrawn"] = "withdrawn"
    reason: Literal["superseded", "deleted"]
    erased: Erased | None = Field(
        None, description="Only on the sample topic, in a record that is about no single comment."
    )
    revised: Ancestor | None = Field(
        None, description="Only on the sample topic: an edited post, to show above its replies."
    )


RoutingRecord = Decision | Withdrawal
ROUTING_RECORD: TypeAdapter[RoutingRecord] = TypeAdapter(
    Annotated[RoutingRecord, Field(discriminator="route")]
)


def read_record(value: bytes | str) -> RoutingRecord:
    """Reads a value from a routing topic, or a line of `ccc route`."""
    try:
        return ROUTING_RECORD.validate_json(value)
    except ValidationError as error:
        raise CccError(f"not a routing record of schema version 1: {explain(error)}") from None
