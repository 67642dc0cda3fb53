"""What is remembered of comments, in any mapping of bytes: a dict, or a Faust table."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, Protocol

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ccc_core.errors import CccError, explain
from ccc_core.events.envelope import Place, Position
from ccc_core.events.event import Markup, as_name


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
    """Fingerprints of the latest, so that none counts twice."""

    @property
    def author(self) -> str | None:
        return as_name(self.metadata.get("author"))


class Marker(_Life, frozen=True):
    """Stands where a deleted comment stood, so that no late copy brings it back."""

    kind: Literal["marker"] = "marker"
    thread_id: str | None
    threadless: bool = Field(alias="final")
    """The delete named no thread, so every partition has a marker."""
    written_at: datetime | None = None
    revision: int | None = None
    erased: Literal["thread", "author"] | None = None
    """It went with all the posts of its thread, or of its author."""

    @property
    def place(self) -> Place:
        assert self.void_before
        return Place(self.void_before, self.void_log)


class Waiting(_Entry, frozen=True):
    """The replies that came before their parent, under the parent's id."""

    kind: Literal["waiting"] = "waiting"
    replies: tuple[str, ...] = ()
    turned_away: int = 0
    answered_at: int | None = None
    """The revision that brought the parent. The list outlives it, since it may be replayed."""


Entry = Comment | Marker | Waiting
Whole = Literal["thread", "author", "site"]
"""What a marker can be about besides one comment. Its initial begins the marker's key."""
_RENEW_SECONDS = 3600
_ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")])


def _decode(value: bytes) -> Entry:
    try:
        return _ENTRY.validate_json(value)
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

    def covers(self, entry: Entry) -> bool:
        lifetime = self.markers if isinstance(entry, Marker) else self.comments
        return self.clock() - entry.stored_at < lifetime.total_seconds()

    def has_expired(self, value: bytes) -> bool:
        return not self.covers(_decode(value))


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

    def comment(self, comment_id: str) -> Comment | Marker | None:
        entry = self._get(comment_key(comment_id))
        return None if isinstance(entry, Waiting) else entry

    def waiting_for(self, parent_id: str) -> Waiting | None:
        entry = self._get(_key("waiting", parent_id))
        return entry if isinstance(entry, Waiting) else None

    def marker(self, of: Whole, name: str) -> Marker | None:
        entry = self._get(_key(of, name))
        return entry if isinstance(entry, Marker) else None

    def needs_renewal(self, marker: Marker) -> bool:
        """For one that must not expire while comments rely on it."""
        return self.expiry.clock() - marker.stored_at > _RENEW_SECONDS

    def put(self, entry: Entry, of: Whole | None = None) -> None:
        stamped = entry.model_copy(update={"stored_at": self.expiry.clock()})
        key = _key(of or ("waiting" if isinstance(entry, Waiting) else "comment"), entry.id)
        self.store[key] = _ENTRY.dump_json(stamped, by_alias=True)

    def _get(self, key: bytes) -> Entry | None:
        value = self.store.get(key)
        entry = None if value is None else _decode(value)
        return entry if entry and self.expiry.covers(entry) else None
