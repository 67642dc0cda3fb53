"""What a forum tells us about a comment."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)
from pydantic.functional_validators import ModelWrapValidatorHandler
from pydantic_core import PydanticCustomError

from ccc_core import limits
from ccc_core.events.languages import language_code
from ccc_core.events.leniency import validated
from ccc_core.events.times import Time

Action = Literal[
    "create", "edit", "delete", "restore", "report", "appeal", "delete_thread", "erase_author"
]
Markup = Literal["plain", "markdown", "html", "bbcode"]

FROM_PARENT = "@parent"
"""The `thread_id` of every event from a source that names only parents."""
COMPLAINTS = ("report", "appeal")
ERASURES = ("delete_thread", "erase_author")
NEEDED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("create", "edit", "restore"), ("id", "thread_id", "text")),
    "delete": ("id",),
    **dict.fromkeys(COMPLAINTS, ("id", "thread_id")),
    "delete_thread": ("thread_id",),
    "erase_author": ("author",),
}

_LARGEST_EXACT_FLOAT = 2**53


def id_as_text(value: object) -> str:
    # Data frames turn a column of integers into floats as soon as one cell is empty.
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise ValueError("must be a string, or an integer of up to 64 bits")
    return str(value)


def as_name(value: object) -> str | None:
    """For a name that is only nice to have: a value of another shape is no name, and no error."""
    with suppress(ValueError):
        if 0 < len(name := id_as_text(value)) <= limits.ID_CHARS:
            return name
    return None


def _over_limit(limit: str) -> PydanticCustomError:
    return PydanticCustomError("over_limit", "is over the limit of {limit}", {"limit": limit})


def _within_metadata_limits(metadata: dict[str, Any]) -> dict[str, Any]:
    level: list[Any] = [metadata]
    for _ in range(limits.METADATA_DEPTH):
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, dict | list)
        ]
        if not level:
            break
    else:
        raise _over_limit(f"{limits.METADATA_DEPTH} levels of nesting")
    if len(orjson.dumps(metadata)) > limits.METADATA_BYTES:
        raise _over_limit(f"{limits.METADATA_BYTES:,} bytes")
    return metadata


Id = Annotated[
    str,
    Field(min_length=1, max_length=limits.ID_CHARS),
    BeforeValidator(id_as_text, json_schema_input_type=str | int),
]
Name = Annotated[str | None, BeforeValidator(as_name, json_schema_input_type=str | int | None)]
LanguageTag = Annotated[str | None, BeforeValidator(language_code)]
Text = Annotated[str, Field(max_length=limits.TEXT_CHARS)]


class Event(BaseModel, frozen=True, hide_input_in_errors=True):
    """What happened to a comment, a thread or an author. Unknown fields are ignored."""

    id: Id = Field("", description="Unique across threads. An erasure has none.")
    thread_id: Id | None = Field(
        None,
        description="Required, except in delete and erase_author. A source that names only parents "
        f"gives {FROM_PARENT} in all its events.",
    )
    text: Text | None = Field(None, description="Required in create, edit and restore.")
    parent_id: Id | None = Field(None, description="The comment that this one answers.")
    parent_text: Text | None = Field(None, description="Used when the cache lacks the parent.")
    action: Action = "create"
    author: Id | None = Field(
        None, description="In erase_author: the `metadata.author` whose posts are to go."
    )
    community: Name = Field(None, description="Chooses the policy's rules.")
    language: LanguageTag = Field(None, description="Such as es or pt-BR. A hint to the detector.")
    id_scope: Name = Field(None, description="The site, where two may use the same ids.")
    created_at: Time | None = None
    updated_at: Time | None = None
    markup: Markup = Field("plain", description="How `text` is written.")
    snapshot: bool = Field(False, description="Keep it as context for replies; decide nothing.")
    recreate: bool = Field(
        False, description="A create that counts even after a delete of this id."
    )
    metadata: Annotated[dict[str, Any], AfterValidator(_within_metadata_limits)] = Field(
        default_factory=dict, description="Passed through to the decision."
    )

    @property
    def written_at(self) -> datetime | None:
        return self.updated_at or self.created_at

    @model_validator(mode="wrap")
    @classmethod
    def _as_forums_write_it(cls, fields: object, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(fields, dict):
            return validate(fields)
        given = {k: v for k, v in fields.items() if v is not None and (v != "" or k == "text")}
        action = str(given.get("action")).lower()
        unused = {"id", "author", "text"} - {*NEEDED[action]} if action in ERASURES else {"author"}
        if action == "erase_author":
            unused.add("thread_id")
        used = {k: v for k, v in given.items() if k not in unused}
        is_delete = action in ("delete", *ERASURES)
        return validated(validate, used, is_delete=is_delete, needed=NEEDED.get(action, ()))

    @field_validator("action", mode="before")
    @classmethod
    def _any_case(cls, action: object) -> object:
        return action.lower() if isinstance(action, str) else action

    @model_validator(mode="after")
    def _has_what_its_action_needs(self) -> Self:
        values = self.__dict__ | {"id": self.id or None}
        if absent := [name for name in NEEDED[self.action] if values[name] is None]:
            raise PydanticCustomError("absent", "; ".join(f"{name} is missing" for name in absent))
        if self.action == "delete_thread" and self.thread_id == FROM_PARENT:
            raise PydanticCustomError("no_thread", f"{FROM_PARENT} is no thread; delete each post")
        return self
