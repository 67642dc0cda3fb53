"""Finds posts, judged or not, by their words or their author."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import NamedTuple

from ccc_core.records.decisions import author_key
from ccc_stream.console.store import terms
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.queue import ORDERS, URGENT, Filter, Order

# Only so many of the newest matches are sorted and paged, so a common word costs no more than that.
MOST_MATCHES = 1_000
_PAGES_PER_STEP = 2_000


class Found(NamedTuple):
    items: list[int]
    """One for each post."""
    is_cut: bool


def by_words(db: Database, query: str, wanted: Filter, order: Order) -> Found:
    if not (phrases := terms.of_query(query)):
        return Found([], False)
    chosen = {name: value for name, value in wanted._asdict().items() if value}
    phrases += [terms.facet(name, value) for name, value in chosen.items()]
    matching = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC"
    return _found(db, matching, " AND ".join(f'"{each}"' for each in phrases), order)


def by_author(db: Database, name: str) -> Found:
    matching = "SELECT id FROM items WHERE author_key = ? ORDER BY id DESC"
    return _found(db, matching, author_key(name), "newest")


def tidy(db: Database) -> Iterator[None]:
    """Merges the index, which drops deleted posts' hashes. It yields between steps."""
    # A negative number starts a merge of everything, and a positive one goes on with it.
    for pages in chain([-_PAGES_PER_STEP], repeat(_PAGES_PER_STEP)):
        before = db.total_changes
        with db:
            db.execute("INSERT INTO search (search, rank) VALUES ('merge', ?)", [pages])
        if db.total_changes - before < 2:
            return
        yield


def _found(db: Database, matching: str, value: str | None, order: Order) -> Found:
    rows = db.execute(
        f"""SELECT id, comment_id FROM items WHERE id IN ({matching} LIMIT {MOST_MATCHES})
        ORDER BY waiting AND (SELECT reason FROM lanes WHERE lanes.id = lane) = '{URGENT}' DESC,
        {ORDERS[order]}""",
        [value],
    ).fetchall()
    newest = {comment_id: item for item, comment_id in sorted(map(tuple, rows))}
    ids = [item for item, comment_id in rows if newest[comment_id] == item]
    return Found(ids, len(rows) == MOST_MATCHES)
