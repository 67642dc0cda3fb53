"""The protocol's requests and responses. The discovery document is made from these classes."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, model_validator
from pydantic.alias_generators import to_camel

ScoreType = Literal["SCORE_TYPE_UNSPECIFIED", "PROBABILITY", "STD_DEV_SCORE", "PERCENTILE", "RAW"]

# Google's reader takes one value where a list is due, and clients have come to rely on that.
Languages = Annotated[
    list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class Message(BaseModel):
    # As in all JSON for protocol buffers, a field has two spellings, and null means unset.
    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _null_means_unset(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return {} if fields is None else fields

    def document(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_none=True)


class TextEntry(Message):
    text: str = Field("", description="The text. A comment may have 20,480 bytes of UTF-8.")
    type: Literal["TEXT_TYPE_UNSPECIFIED", "PLAIN_TEXT", "HTML"] = Field(
        "PLAIN_TEXT", description="How it is written."
    )


class ArticleAndParentComment(Message):
    article: TextEntry | None = Field(None, description="The parent, if there is no other.")
    parent_comment: TextEntry | None = Field(None, description="The parent.")


class Context(Message):
    entries: list[TextEntry] = Field(
        default_factory=list, description="The thread so far. Its last entry is the parent."
    )
    article_and_parent_comment: ArticleAndParentComment | None = Field(
        None, description="Another way to give the parent. It cannot be used with `entries`."
    )


class AttributeParameters(Message):
    score_threshold: FiniteFloat = Field(0, description="Scores below this are left out.")
    score_type: ScoreType = Field("PROBABILITY", description="Only PROBABILITY is offered.")


class Score(Message):
    value: FiniteFloat = Field(0, description="From 0 to 1.")
    type: ScoreType = Field("PROBABILITY", description="What kind of number the value is.")


class SpanScore(Message):
    begin: int = Field(0, description="Where the span starts, in UTF-16 code units.")
    end: int = Field(0, description="The first unit after the span.")
    score: Score | None = Field(None, description="The score of that span by itself.")


class AttributeScores(Message):
    span_scores: list[SpanScore] | None = Field(None, description="Scores of its parts.")
    summary_score: Score | None = Field(None, description="The score of the whole comment.")


class CommentRequest(Message):
    comment: TextEntry = Field(default_factory=TextEntry, description="The comment.")
    context: Context = Field(default_factory=Context, description="What the comment answers.")
    languages: Languages = Field(
        default_factory=list, description="The comment's languages, as a hint to the detector."
    )
    client_token: str | None = Field(None, description="Comes back in the response.")
    community_id: str | None = Field(None, description="Accepted. It changes no score.")
    session_id: str | None = Field(None, description="Accepted. It changes no score.")


class AnalyzeCommentRequest(CommentRequest):
    requested_attributes: dict[str, AttributeParameters] = Field(
        default_factory=dict, description="The attributes to score, by name."
    )
    span_annotations: bool = Field(False, description="Score each sentence as well.")
    drop_unsupported_attributes: bool = Field(
        False, description="Leave out an attribute that cannot be scored, in place of an error."
    )
    do_not_store: bool = Field(False, description="Accepted. No text is ever stored.")


class AnalyzeCommentResponse(Message):
    attribute_scores: dict[str, AttributeScores] = Field(
        description="By name, in the order of the request."
    )
    languages: list[str] = Field(description="The language in which the comment was read.")
    detected_languages: list[str] | None = Field(None, description="Absent if it was in doubt.")
    client_token: str | None = Field(None, description="As in the request.")


class SuggestCommentScoreRequest(CommentRequest):
    attribute_scores: dict[str, AttributeScores] = Field(
        default_factory=dict, description="The scores that the comment should have had."
    )


class SuggestCommentScoreResponse(Message):
    requested_languages: list[str] | None = Field(None, description="As in the request.")
    client_token: str | None = Field(None, description="As in the request.")
