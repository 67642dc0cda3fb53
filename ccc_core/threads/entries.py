"""The stored format of the cache's entries."""

from datetime import datetime
from typing import Any, Literal
from zlib import crc32

from pydantic import BaseModel, Field

from ccc_core import limits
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


class Header(_Entry, frozen=True):
    """As much of any entry as its expiry needs."""

    kind: Literal["comment", "marker", "waiting", "holders", "note", "pile"]


Post = Comment | Tombstone
Entry = Post | Erasure | Truncated | FirstSite | Waiting | Holders | Note | Answers
