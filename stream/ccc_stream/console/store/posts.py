"""The index of every post, allowed ones too: its place in its thread, and never its text."""

import hashlib
from typing import NamedTuple

from ccc_core.events.event import as_name
from ccc_core.records import Decision
from ccc_core.records.decisions import author_key
from ccc_stream.console.store import items, links
from ccc_stream.console.store.database import Database

_SELECT = """SELECT comment_id, posts.id, thread, parent_id, name, community, heat / 100.0,
    written_at, is_erased FROM posts LEFT JOIN authors ON authors.id = author"""
_LAST_TIME = 2**37  # An event may give one at the calendar's edge, which no page could print.
_OF_ITS_AUTHOR = "author", "link", "native_id", "community", "wording", "heat"


class Post(NamedTuple):
    comment_id: str
    number: int | None = None
    """None for a post that is known only as the parent of another."""
    thread: int | None = None
    parent_id: str | None = None
    author: str | None = None
    community: str | None = None
    heat: float | None = None
    written_at: int | None = None
    is_erased: bool = False


def key(value: object) -> int:
    """Six bytes in place of a value that is only ever compared."""
    digest = hashlib.blake2s(str(value).encode(errors="replace"), digest_size=6).digest()
    return int.from_bytes(digest, signed=True)


def spelling_key(name: str) -> int:
    return key(name.casefold().removeprefix("@"))


def note(db: Database, decision: Decision) -> None:
    comment, scope, heat = decision.comment_id, decision.id_scope, decision.scores.heat
    url, native_id = decision.metadata.get("url"), as_name(decision.metadata.get("native_id"))
    link = links.reduced(url) if isinstance(url, str) else None
    bare_id = comment.removeprefix(f"{scope}/") if scope else comment
    has_wording = decision.text_digest or decision.text is not None
    written_at = int((decision.written_at or decision.decided_at).timestamp())
    columns = {
        "comment_id": comment,
        "thread": key(decision.thread_id),
        "parent_id": decision.parent_id,
        "id_scope": scope if bare_id != comment else None,
        "author": _author(db, as_name(decision.metadata.get("author"))),
        "link": key(tuple(link)) if link else None,
        "native_id": key(own) if (own := native_id or bare_id) != comment else None,
        "community": decision.community and decision.community.casefold(),
        "wording": key(items.text_digest(decision)) if has_wording else None,
        "heat": None if heat is None else round(100 * heat),
        "written_at": min(max(written_at, 0), _LAST_TIME),
        "decided_at": decision.decided_at.timestamp(),
        "is_erased": False,
    }
    before = _author_of(db, comment)
    # An edit's time must not move a post among its thread's.
    changes = ", ".join(f"{name} = :{name}" for name in columns if name != "written_at")
    db.execute(
        f"""INSERT INTO posts ({", ".join(columns)}) VALUES (:{", :".join(columns)})
        ON CONFLICT DO UPDATE SET {changes}, written_at = coalesce(written_at, :written_at)""",
        columns,
    )
    _drop_if_unused(db, before)


def erase(db: Database, comment_id: str) -> None:
    """Its place stays, so that its replies still hang in their thread."""
    author, blanks = _author_of(db, comment_id), ", ".join(f"{n} = NULL" for n in _OF_ITS_AUTHOR)
    db.execute(f"UPDATE posts SET {blanks}, is_erased = 1 WHERE comment_id = ?", [comment_id])
    _drop_if_unused(db, author)


def find(db: Database, comment_id: str) -> Post | None:
    return next(iter(where(db, "comment_id = ?", comment_id)), None)


def where(db: Database, condition: str, *values: object) -> list[Post]:
    return [Post(*row) for row in db.execute(f"{_SELECT} WHERE {condition}", values)]


def reads_otherwise(db: Database, decision: Decision) -> bool:
    query = "SELECT 1 FROM posts WHERE comment_id = ? AND wording != ?"
    values = decision.comment_id, key(items.text_digest(decision))
    return bool(db.execute(query, values).fetchone())


def _author(db: Database, name: str | None) -> int | None:
    if not name:
        return None
    if row := db.execute("SELECT id FROM authors WHERE key = ?", [author_key(name)]).fetchone():
        return int(row["id"])
    query = "INSERT INTO authors (key, spelling, name) VALUES (?, ?, ?)"
    return db.execute(query, [author_key(name), spelling_key(name), name]).lastrowid


def _author_of(db: Database, comment_id: str) -> int | None:
    row = db.execute("SELECT author FROM posts WHERE comment_id = ?", [comment_id]).fetchone()
    return row["author"] if row else None


def _drop_if_unused(db: Database, author: int | None) -> None:
    if author is not None:
        unused = "NOT EXISTS (SELECT 1 FROM posts WHERE author = authors.id)"
        db.execute(f"DELETE FROM authors WHERE id = ? AND {unused}", [author])
