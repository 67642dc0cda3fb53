"""What is remembered of comments, in any mapping of bytes: a dict, or a Faust table."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Annotated, Protocol, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from ccc_core import limits
from ccc_core.errors import CccError, explain
from ccc_core.threads.entries import (
    Answers,
    Entry,
    Erasure,
    FirstSite,
    Header,
    Holders,
    Note,
    Post,
    Truncated,
    Waiting,
    Whole,
)

E = TypeVar("E", bound=Entry | Header)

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

    def covers(self, entry: Entry | Header) -> bool:
        lifetime = self.markers if entry.kind == "marker" else self.comments
        return self.clock() - entry.stored_at < lifetime.total_seconds()

    def has_expired(self, value: bytes) -> bool:
        return not self.covers(_decode(value, Header.model_validate_json))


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
