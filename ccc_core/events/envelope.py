"""An event together with where it was published: the record of the thread-keyed topic."""

from typing import Literal, NamedTuple, Self

from pydantic import BaseModel

from ccc_core.events.event import ERASURES, Event

FormatVersion = Literal[1, 2, 3]
_SINCE: dict[str, FormatVersion] = {**dict.fromkeys(("report", *ERASURES), 2), "appeal": 3}

Position = tuple[int, int]
"""A source record's timestamp and offset."""


class Place(NamedTuple):
    """Where an event stands in the order of publishing."""

    position: Position
    log: str | None
    """Its topic and partition. Cache entries of the first release do not say."""

    def precedes(self, other: "Place") -> bool:
        """Within one partition the offset is the truth, since producers' clocks differ."""
        if self.log and self.log == other.log:
            return self.position[1] < other.position[1]
        return self.position < other.position


class Source(BaseModel, frozen=True):
    """A record of the input topic, or a line of a file."""

    topic: str
    partition: int = 0
    offset: int
    timestamp_ms: int = 0

    @property
    def place(self) -> Place:
        return Place((self.timestamp_ms, self.offset), f"{self.topic}/{self.partition}")


class Arrival(BaseModel, frozen=True, hide_input_in_errors=True):
    schema_version: FormatVersion = 1
    """The first that had its action. A worker that does not know it stops there."""
    event: Event
    source: Source
    silent: bool = False
    """Fills the cache and causes no record of its own."""
    broadcast: bool = False
    """An extra copy of a delete that names no thread, for a partition that may hold the comment."""
    after: str = ""
    """In an erasure: the last id that this partition has dealt with."""

    @classmethod
    def of(cls, event: Event, source: Source, *, silent: bool = False) -> Self:
        version = _SINCE.get(event.action, 1)
        silent = silent or (event.snapshot and version == 1)
        return cls(schema_version=version, event=event, source=source, silent=silent)


class Recall(BaseModel, frozen=True, hide_input_in_errors=True):
    """Has a cached post decided again. A partition that does not hold it does nothing."""

    schema_version: Literal[3] = 3
    kind: Literal["recall"]
    comment_id: str
    """As decisions give it, so with any site in front."""
    requested: bool = False
    """A moderator wants to see it, so it goes to review."""


class Truncation(BaseModel, frozen=True, hide_input_in_errors=True):
    """The forum's table was emptied. Every partition of the thread-keyed topic gets a copy."""

    schema_version: Literal[2] = 2
    """A worker that knows no truncations stops at this, and does not pass over it."""
    kind: Literal["truncation"]
    source: Source
    silent: bool = False
    after: str = ""
    """The last id that this partition has dealt with."""
