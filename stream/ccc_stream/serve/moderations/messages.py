"""The protocol's request and responses. `/openapi.json` describes it from these classes."""

from typing import Literal

from pydantic import BaseModel, Field

from ccc_core.events.event import Name
from ccc_core.records.decisions import Reason, Route


class TextPart(BaseModel, hide_input_in_errors=True):
    type: Literal["text"]
    text: str


class ModerationRequest(BaseModel, hide_input_in_errors=True):
    input: str | list[str] | list[TextPart] = Field(
        description="Each string gets a result. A list of parts is one post, and gets one."
    )
    model: str | None = Field(None, description="Accepted. The server's own model answers.")
    parent_text: str | None = Field(None, description="What every post of the input answers.")
    community: Name = Field(None, description="Chooses the policy's rules.")


class Moderation(BaseModel):
    flagged: bool = Field(description="The policy sends the post to review for what it says.")
    categories: dict[str, bool | None]
    category_scores: dict[str, float]
    category_applied_input_types: dict[str, list[Literal["text"]]] = Field(
        description="Empty for a category that was not scored, whose 0 then means nothing."
    )
    route: Route = Field(description="As in a routing record. OpenAI has no such field.")
    reason: Reason = Field(description="As in a routing record. OpenAI has no such field.")


class ModerationResponse(BaseModel):
    id: str
    model: str
    results: list[Moderation]


class ModerationFault(BaseModel):
    message: str
    type: str
    param: str | None
    code: str | None


class ModerationError(BaseModel):
    error: ModerationFault
