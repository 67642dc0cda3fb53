"""What is remembered of comments, in any mapping of bytes: a dict, or a Faust table."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Annotated, Any, Literal, Protocol, TypeVar
from zlib import crc32

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ccc_core import limits
from ccc_core.errors import CccError, explain
from ccc_core.events.envelope import Place, Position
from ccc_core.events.event import Markup, as_name
from ccc_core.model.heat import Mood

Whole = Literal["thread", "author"]


class Version(BaseModel, frozen=True):
    written_at: datetime | None
    is_edit: bool
    position: Position
    log: str | None = None

    @property
    def place(self) -> Place:
        return Place(self.position, self.log)

    def is_older_than(self, other: "Version") -> bool:
        if self.written_at and other.written_at and self.written_at != other.written_at:
            return self.written_at < other.written_at
        if self.is_edit != other.is_edit:
            return other.is_edit
        return self.place.precedes(other.place)


class _Entry(BaseModel, frozen=True, populate_by_name=True):
    """A field with a default is one that the first release of this format did not write."""

    format_version: Literal[1] = 1
    id: str
    stored_at: float = 0


class _Life(_Entry, frozen=True):
    """What has to be known of a comment on both sides of a delete."""

    parent_id: str | None
    void_before: Position | None
    """Its last delete or return. What was published earlier belongs to an earlier life."""
    void_log: str | None = None
    revision_lift: int = 0
    """Added to its revisions, so that they pass those of a delete that named no thread."""
    checksums: tuple[int, ...] = ()
    """Of its first and last text, to tell a late copy from a new post under the same id."""
    author_key: str | None = None

    def has_outlived(self, place: Place) -> bool:
        return bool(self.void_before and place.precedes(Place(self.void_before, self.void_log)))


def checksum(text: str | None) -> int:
    return crc32((text or "").encode())


def checksums_of(text: str | None) -> tuple[int, int]:
    """Of the whole, and of as much as a reply's copy holds."""
    return checksum(text), checksum(text and text[: limits.ANCESTOR_CHARS])


class SeenParent(BaseModel, frozen=True):
    """The start of a reply's parent as the reply's author saw it, until the parent is deleted."""

    text: str
    markup: Markup
    truncated: bool
    given: bool = False
    """It came as `parent_text`."""
    language: str | None = None
    author_key: str | None = None
    version: Version | None = None


class Grievance(BaseModel, frozen=True):
    """The reason that a report gave, which goes when its reporter is erased."""

    reporter_key: str | None
    reason: str | None


class Comment(_Life, frozen=True):
    kind: Literal["comment"] = "comment"
    thread_id: str
    text: str
    markup: Markup
    metadata: dict[str, Any]
    version: Version
    silent: bool
    changed_at: Position | None = None
    """The event that brought this version, where only that tells A from A again."""
    community: str | None = None
    language: str | None = None
    """As its event gave it."""
    authors_above: tuple[str, ...] | None = None
    """The keys of those whose text its decisions may show."""
    reports: int = 0
    reporters: tuple[str, ...] = ()
    """Their fingerprints, so that none counts twice."""
    grievances: tuple[Grievance, ...] = ()
    appeals: tuple[str, ...] = ()
    """Their fingerprints too."""
    appeal_reason: str | None = None
    requested: bool = False
    """A moderator has asked to see it."""
    id_scope: str | None = None
    """Its site, which its ids have in front unless it is `CCC_SITE`."""
    parent_seen: SeenParent | None = None
    parent_checksum: int | None = None
    """Of the text of `parent_seen`, which it outlasts."""
    parent_read_at: int | None = None
    """The offset of the last event that had this text read under that one."""
    parent_erased_at: int | None = None
    """The offset of the delete or erasure that took `parent_seen`, after one last reading."""
    parent_to_forget: SeenParent | None = None
    """What it took, until that reading has been sent. A crash before then needs it again."""

    def awaits_last_reading(self, offset: int) -> bool:
        """Also on a replay of what took the parent, since its forgetting may have been lost."""
        erased_at = self.parent_erased_at
        return erased_at == offset or bool(self.parent_to_forget and (erased_at or 0) < offset)

    @property
    def has_lost_parent(self) -> bool:
        return self.parent_checksum is not None and self.parent_seen is None

    @property
    def report_reasons(self) -> tuple[str, ...]:
        return tuple(each.reason for each in self.grievances if each.reason)

    @property
    def author(self) -> str | None:
        return as_name(self.metadata.get("author"))


class _Marker(_Life, frozen=True):
    """Holds no text, and outlives comments. All are stored in one shape, and keys tell the type."""

    kind: Literal["marker"] = "marker"
    thread_id: str | None = None
    parent_id: str | None = None
    threadless: bool = Field(False, alias="final")

    @property
    def place(self) -> Place:
        assert self.void_before
        return Place(self.void_before, self.void_log)


class Tombstone(_Marker, frozen=True):
    """Stands where a deleted comment stood, so that no late copy brings it back."""

    threadless: bool = Field(False, alias="final")
    """The delete named no thread, so every partition has a tombstone."""
    written_at: datetime | None = None
    revision: int | None = None
    erased: Whole | None = None
    """It went with all the posts of its thread, or of its author."""


class Erasure(_Marker, frozen=True):
    """The latest erasure of a thread or an author, whose id or key is its `id`."""

    erased: Whole
    written_at: datetime | None = None
    dated: bool = False
    """Its event gave that time, so it can be held against the times of posts."""


class Truncated(_Marker, frozen=True):
    """The latest truncation of the forum's table."""

    id: str = ""


class FirstSite(_Marker, frozen=True):
    """The site whose ids a partition kept bare before `CCC_SITE` said which. It is only read."""

    @property
    def site(self) -> str | None:
        return self.thread_id


class Waiting(_Entry, frozen=True):
    """The replies that came before their parent, under the parent's id."""

    kind: Literal["waiting"] = "waiting"
    replies: tuple[str, ...] = ()
    turned_away: int = 0
    answered_at: int | None = None
    """The revision that brought the parent. The list outlives it, since it may be replayed."""


class Holders(_Entry, frozen=True):
    """The first replies that may hold a copy of a post, under the post's id."""

    kind: Literal["holders"] = "holders"
    replies: tuple[str, ...]


class Note(_Entry, frozen=True):
    """What was made of a post once it was scored, under the post's id."""

    kind: Literal["note"] = "note"
    checksum: int | None = None
    """Of the text that it is about."""
    mood: Mood | None = None
    heat: float | None = None
    target: str | None = None
    """The id of the `Answers` that it went into."""
    former_target: str | None = None
    """That of an earlier text, so that a replay takes it out of those again."""
    pile_on: str | None = None
    untold: bool = False
    """No decision has named that pile-on yet."""
    recalls: tuple[str, ...] = ()
    """The posts that it brought into a pile-on, until they have been told."""
    is_heating: bool = False
    is_heated: bool = False
    """It, or a post above it, was hot enough for review."""
    heating_reply: str | None = None


class Answer(BaseModel, frozen=True):
    id: str
    author: str
    at: float
    hostility: float


class Answers(_Entry, frozen=True):
    """The latest posts that answer one person in one thread."""

    kind: Literal["pile"] = "pile"
    posts: tuple[Answer, ...] = ()


class _Header(_Entry, frozen=True):
    kind: Literal["comment", "marker", "waiting", "holders", "note", "pile"]


Post = Comment | Tombstone
Entry = Post | Erasure | Truncated | FirstSite | Waiting | Holders | Note | Answers
E = TypeVar("E", bound=Entry | _Header)

_RENEW_SECONDS = 3600
_POST: TypeAdapter[Post] = TypeAdapter(Annotated[Post, Field(discriminator="kind")])
# One join asks for each ancestor several times.
_read_post = lru_cache(maxsize=2 * limits.ANCESTORS)(_POST.validate_json)


def _decode(value: bytes, read: Callable[[bytes], E]) -> E:
    try:
        return read(value)
    except ValidationError as error:
        raise CccError(
            f"the cache holds an entry that is not of format version 1 ({explain(error)}); "
            "run the release that wrote it, or a later one"
        ) from None


@dataclass(frozen=True)
class Expiry:
    comments: timedelta = timedelta(days=30)
    markers: timedelta = timedelta(days=90)
    clock: Callable[[], float] = time.time

    def covers(self, entry: Entry | _Header) -> bool:
        lifetime = self.markers if entry.kind == "marker" else self.comments
        return self.clock() - entry.stored_at < lifetime.total_seconds()

    def has_expired(self, value: bytes) -> bool:
        return not self.covers(_decode(value, _Header.model_validate_json))


class Store(Protocol):
    def get(self, key: bytes, /) -> bytes | None: ...

    def __setitem__(self, key: bytes, value: bytes, /) -> None: ...


def _key(kind: str, name: str) -> bytes:
    return f"{kind[0]}:{name}".encode()


def comment_key(comment_id: str) -> bytes:
    return _key("comment", comment_id)


def comment_ids(keys: Iterable[bytes]) -> list[str]:
    """Those among a store's keys."""
    return [key[2:].decode() for key in keys if key.startswith(b"c:")]


@dataclass(frozen=True)
class Cache:
    """Reads as if expired entries were gone. Whoever owns the store reclaims their space."""

    store: Store
    expiry: Expiry = Expiry()
    site: str | None = None
    """The `id_scope` whose ids get nothing in front."""

    def comment(self, comment_id: str) -> Post | None:
        # No comment has the empty id, whose key is the truncation's.
        return self._get(comment_key(comment_id), _read_post) if comment_id else None

    def waiting_for(self, parent_id: str) -> Waiting | None:
        return self._get(_key("waiting", parent_id), Waiting.model_validate_json)

    def holders_of(self, parent_id: str) -> tuple[str, ...]:
        holders = self._get(_key("holders", parent_id), Holders.model_validate_json)
        return holders.replies if holders else ()

    def note(self, comment_id: str) -> Note | None:
        return self._get(_key("note", comment_id), Note.model_validate_json)

    def answers(self, target: str) -> Answers:
        return self._get(_key("pile", target), Answers.model_validate_json) or Answers(id=target)

    def erasure(self, of: Whole, name: str) -> Erasure | None:
        return self._get(_key(of, name), Erasure.model_validate_json)

    def truncated(self) -> Truncated | None:
        """Revisions rely on it, so it does not expire while it is asked for."""
        last = self._get(comment_key(""), Truncated.model_validate_json)
        if last and self.expiry.clock() - last.stored_at > _RENEW_SECONDS:
            self.put(last)
        return last

    def first_site(self) -> FirstSite | None:
        return self._get(_key("site", ""), FirstSite.model_validate_json)

    def put(self, entry: Post | Erasure | Truncated | Waiting | Holders | Note | Answers) -> None:
        stamped = entry.model_copy(update={"stored_at": self.expiry.clock()})
        kind = "comment" if entry.kind == "marker" else entry.kind
        key = _key(entry.erased if isinstance(entry, Erasure) else kind, entry.id)
        self.store[key] = stamped.model_dump_json(by_alias=True).encode()

    def _get(self, key: bytes, read: Callable[[bytes], E]) -> E | None:
        value = self.store.get(key)
        entry = None if value is None else _decode(value, read)
        return entry if entry and self.expiry.covers(entry) else None
