"""Finds posts, judged or not, by their link, id, words or author."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import NamedTuple

from ccc_core.records.decisions import author_key
from ccc_stream.console.store import links, posts, terms
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.queue import ORDERS, URGENT, Filter, Order

# Only so many of the newest matches are sorted and paged, so a common word costs no more than that.
MOST_MATCHES = 1_000
_PAGES_PER_STEP = 2_000


class Found(NamedTuple):
    posts: list[str]
    is_cut: bool = False

    def then(self, more: "Found") -> "Found":
        return Found(list(dict.fromkeys(self.posts + more.posts)), self.is_cut or more.is_cut)


def by_query(db: Database, query: str, wanted: Filter, order: Order) -> Found:
    """A link or an id names one post, which no filter should hide."""
    found = by_name(db, query).then(by_words(db, query, wanted, order))
    # An allowed post has a community, and none of what the other filters ask for.
    if wanted.is_whole_community:
        authors = "SELECT id FROM authors WHERE spelling = ?"
        for (author,) in db.execute(authors, [posts.spelling_key(query)]).fetchall():
            condition = "author = ? AND ? IN ('', community)"
            found = found.then(_indexed(db, condition, author, wanted.community))
    return found


def by_name(db: Database, name: str) -> Found:
    """By its id, the forum's own id, or its link."""
    found = _indexed(db, "comment_id = ?", name).then(
        _indexed(db, "native_id = ?", posts.key(name))
    )
    linked = (_indexed(db, "link = ?", posts.key(tuple(each))) for each in links.meant_by(name))
    return found.then(next((each for each in linked if each.posts), Found([])))


def by_words(db: Database, query: str, wanted: Filter, order: Order) -> Found:
    if not (phrases := terms.of_query(query)):
        return Found([])
    chosen = {name: value for name, value in wanted._asdict().items() if value}
    phrases += [terms.facet(name, value) for name, value in chosen.items()]
    matching = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC"
    return _stored(db, matching, " AND ".join(f'"{each}"' for each in phrases), order)


def by_author(db: Database, name: str) -> Found:
    """Those that were flagged or sampled come first, so that no number of others hides them."""
    matching = "SELECT id FROM items WHERE author_key = ? ORDER BY id DESC"
    others = _indexed(db, "author = (SELECT id FROM authors WHERE key = ?)", author_key(name))
    return _stored(db, matching, author_key(name), "newest").then(others)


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


def _indexed(db: Database, condition: str, *values: object) -> Found:
    query = f"SELECT comment_id FROM posts WHERE {condition} AND NOT is_erased ORDER BY id DESC"
    found = [each for (each,) in db.execute(f"{query} LIMIT {MOST_MATCHES}", values)]
    return Found(found, len(found) == MOST_MATCHES)


def _stored(db: Database, matching: str, value: str | None, order: Order) -> Found:
    """A version that is kept only because someone has it open is not found."""
    rows = db.execute(
        f"""SELECT comment_id, EXISTS (
            SELECT 1 FROM standing
            WHERE comment_id = items.comment_id AND decision_id = items.decision_id
            UNION ALL SELECT 1 FROM verdicts WHERE decision_id = items.decision_id
        ) FROM items WHERE id IN ({matching} LIMIT {MOST_MATCHES})
        ORDER BY waiting AND (SELECT reason FROM lanes WHERE lanes.id = lane) = '{URGENT}' DESC,
        {ORDERS[order]}""",
        [value],
    ).fetchall()
    found = dict.fromkeys(each for each, counts in rows if counts)
    return Found(list(found), len(rows) == MOST_MATCHES)
