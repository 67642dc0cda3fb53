"""Flags that belong together: those of one pile-on, and those on one line of replies.

An exchange is kept for the person who took its first flag, for as long as they hold a post.
"""

import json
import time
from collections.abc import Collection

from ccc_core import limits
from ccc_stream.console.store.database import Database

MOST_FLAGS = limits.PILE_ON_POSTS
# A post may have any number of replies, so only its newest are looked through.
_MOST_BELOW = 10 * MOST_FLAGS
_KEPT = """SELECT exchanges.* FROM handouts INDEXED BY one_in_hand
    CROSS JOIN exchanges USING (person) WHERE held_until > :now"""


def around(db: Database, comment_id: str, except_for: Collection[str] = ()) -> list[str]:
    """That post, and then the flags that wait with it, in the order of their writing."""
    found = [comment_id]
    for member in found:
        if len(found) >= MOST_FLAGS:
            break
        found += [
            each for each in _next_to(db, member) if not (each in found or each in except_for)
        ]
    others = db.execute(
        """SELECT comment_id FROM posts WHERE comment_id IN (SELECT value FROM json_each(?))
        ORDER BY written_at, id""",
        [json.dumps(found[1:MOST_FLAGS])],
    )
    return [comment_id, *(each for (each,) in others)]


def keep_for(db: Database, person: str, flags: list[str]) -> None:
    query = "REPLACE INTO exchanges (comment_id, person) VALUES (?, ?)"
    db.executemany(query, [(each, person) for each in flags])


def of_person(db: Database, person: str) -> list[str]:
    query = "SELECT comment_id FROM exchanges WHERE person = ? ORDER BY place"
    return [each for (each,) in db.execute(query, [person])]


def of_others(db: Database, person: str) -> set[str]:
    rows = db.execute(f"{_KEPT} AND person != :me", {"now": time.time(), "me": person})
    return {row["comment_id"] for row in rows}


def give_back(db: Database, person: str, comment_id: str | None = None) -> None:
    """One flag, or all."""
    query = "DELETE FROM exchanges WHERE person = ? AND comment_id = coalesce(?, comment_id)"
    db.execute(query, [person, comment_id])


def take_in(db: Database, comment_id: str) -> None:
    """A new flag, and those that it links up, go to whoever has their exchange."""
    kept = {row["comment_id"]: row["person"] for row in db.execute(_KEPT, {"now": time.time()})}
    flags = around(db, comment_id) if kept else []
    if person := next((kept[each] for each in flags if each in kept), None):
        query = "SELECT comment_id FROM handouts WHERE person = ? AND outcome = 'skip'"
        left_alone = {*kept, *(each for (each,) in db.execute(query, [person]))}
        room = MOST_FLAGS - len(of_person(db, person))
        keep_for(db, person, [each for each in flags if each not in left_alone][:room])


def _next_to(db: Database, comment_id: str) -> list[str]:
    rows = db.execute(
        f"""WITH own AS (
            SELECT items.id, pile_on FROM items JOIN lanes ON lanes.id = lane
            WHERE comment_id = :comment AND +waiting AND route != 'allow'
        ), near (item) AS (
            SELECT * FROM (
                SELECT items.id FROM own CROSS JOIN items INDEXED BY items_by_pile_on
                USING (pile_on) WHERE waiting AND items.pile_on NOTNULL LIMIT {_MOST_BELOW}
            )
            UNION ALL SELECT items.id FROM own CROSS JOIN ancestors ON item = own.id
            CROSS JOIN items USING (comment_id)
            UNION ALL SELECT * FROM (
                SELECT item FROM ancestors WHERE comment_id = :comment
                AND EXISTS (SELECT 1 FROM own) ORDER BY item DESC LIMIT {_MOST_BELOW}
            )
        )
        SELECT DISTINCT comment_id FROM near CROSS JOIN items ON items.id = item
        CROSS JOIN lanes ON lanes.id = lane WHERE +waiting AND route != 'allow'""",
        {"comment": comment_id},
    )
    return [each for (each,) in rows]
