"""What addresses and forms may say."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from aiohttp import web
from pydantic import AfterValidator, BaseModel, Field, ValidationError
from yarl import URL

from ccc_core.errors import explain
from ccc_core.records.verdicts import Rating
from ccc_stream.console.store import queue
from ccc_stream.console.store.assignments import Answer, Step

LONGEST_QUERY = 500
LONGEST_NOTE = 2_000

Community = Annotated[str, AfterValidator(str.casefold)]


def address(path: str, **fields: object) -> str:
    return str(URL(path).with_query({k: str(v) for k, v in fields.items() if v}))


class Fields(BaseModel, frozen=True, hide_input_in_errors=True):
    @classmethod
    def read(cls, fields: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(dict(fields))
        except ValidationError as error:
            raise web.HTTPBadRequest(text=explain(error)) from None


class View(Fields, frozen=True):
    """A moderator's filter and mode, which every link and form hands on."""

    route: Literal["", "review_thread", "review_post"] = ""
    reason: str = ""
    community: Community = ""
    attribute: str = ""
    language: str = ""
    sort: queue.Order = "severity"
    two_step: bool = False

    def url(self, path: str, **changes: object) -> str:
        return address(path, **self.model_dump(exclude_defaults=True) | changes)

    @property
    def filter(self) -> queue.Filter:
        return queue.Filter(self.route, self.reason, self.community, self.attribute, self.language)

    @property
    def is_filtered(self) -> bool:
        return self.filter != queue.Filter()


class Listing(Fields, frozen=True):
    q: str = Field("", max_length=LONGEST_QUERY)
    name: str = ""
    page: int = Field(1, ge=1, le=10**9)


class Period(Fields, frozen=True):
    days: int = Field(7, ge=1, le=366)
    community: Community = ""
    moderator: str = ""


class Subject(Fields, frozen=True):
    id: str


class TakeForm(Fields, frozen=True):
    post: str | None = None
    item: str | None = None


class AnswerForm(Fields, frozen=True):
    item: str
    step: Step
    answer: Answer
    seen: str | None = None


class UndoForm(Fields, frozen=True):
    acted_at: float


class DropForm(Fields, frozen=True):
    seen: str


class ChangeForm(Fields, frozen=True):
    post: str
    replaces: str
    verdict: Rating
    note: str = Field("", max_length=LONGEST_NOTE)


class LoadForm(Fields, frozen=True):
    flags: int | None = Field(None, ge=0, le=10**12)


class RolloutForm(Fields, frozen=True):
    action: Literal["shadow", "promote", "rollback"]
    version: str
    seen: int
    """How many changes the registry had."""
