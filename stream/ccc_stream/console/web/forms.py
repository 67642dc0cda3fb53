"""What addresses and forms may say."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Literal, Self

from aiohttp import web
from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator
from yarl import URL

from ccc_core.errors import explain
from ccc_core.records.verdicts import Rating
from ccc_stream.console.store import audit, queue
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


class Dates(Fields, frozen=True):
    """Both days count, in UTC."""

    since: date = Field(default_factory=lambda: datetime.now(UTC).date() - timedelta(29))
    until: date = Field(default_factory=lambda: datetime.now(UTC).date())

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since > self.until:
            raise ValueError("the period ends before it begins")
        return self

    @property
    def period(self) -> audit.Period:
        first = datetime.combine(self.since, time.min, UTC)
        return audit.Period(
            first.timestamp(), datetime.combine(self.until, time.max, UTC).timestamp()
        )


class Subject(Fields, frozen=True):
    id: str
    seen: str = ""


class TakeForm(Fields, frozen=True):
    post: str | None = None
    item: str | None = None
    goes_on: bool = False
    """With the exchange of the last post."""
    lock: bool = False
    """It was ticked before `post` changed."""


class _GroundsForm(Fields, frozen=True):
    rule: str = ""
    lock: bool = False

    def _only_for_toxic(self, answer: str | None) -> Self:
        if self.rule and answer != "toxic":
            raise ValueError("only a toxic post breaks a rule")
        return self


class AnswerForm(_GroundsForm, frozen=True):
    item: str
    step: Step
    answer: Answer
    seen: str | None = None

    @model_validator(mode="after")
    def _fits(self) -> Self:
        return self._only_for_toxic(self.answer)


class UndoForm(Fields, frozen=True):
    acted_at: float


class DropForm(Fields, frozen=True):
    seen: str


class VerdictForm(_GroundsForm, frozen=True):
    """With no verdict, it only says that the post has been read again."""

    seen: str = ""
    replaces: str = ""
    verdict: Rating | None = None
    # A browser counts a line break as one character, and sends two.
    note: Annotated[str, AfterValidator(lambda note: note.replace("\r\n", "\n").strip())] = ""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        return self._only_for_toxic(self.verdict)


class LoadForm(Fields, frozen=True):
    flags: int | None = Field(None, ge=0, le=10**12)


class RolloutForm(Fields, frozen=True):
    action: Literal["shadow", "promote", "rollback"]
    version: str
    seen: int
    """How many changes the registry had."""
