"""Takes deleted posts out of the file: their own items, and their text above other posts."""

from collections.abc import Container

from ccc_core.formats.common import site_of
from ccc_core.records import Decision
from ccc_core.records.decisions import Ancestor, Erased
from ccc_stream.console.store import items, posts
from ccc_stream.console.store.database import Database


def erase_post(db: Database, comment_id: str, at: float) -> None:
    items.remove(db, comment_id, at)
    posts.erase(db, comment_id)
    for table in ("revised", "notes", "recalls"):
        db.execute(f"DELETE FROM {table} WHERE comment_id = ?", [comment_id])
    db.execute(
        """UPDATE outbox SET record = json_remove(record, '$.author', '$.url')
        WHERE json_extract(record, '$.comment_id') = ?""",
        [comment_id],
    )
    below = db.execute("SELECT item FROM ancestors WHERE comment_id = ?", [comment_id])
    for (item,) in below.fetchall():
        (stored,) = db.execute("SELECT decision FROM items WHERE id = ?", [item]).fetchone()
        decision = without_ancestors(Decision.model_validate_json(stored), {comment_id})
        items.replace(db, decision)


def erase_all(db: Database, erased: Erased) -> None:
    """Workers withdraw the posts that they still know. This finds the older ones."""
    site = "json_extract(decision, '$.id_scope'), json_extract(decision, '$.metadata.url')"
    before, thread = erased.before.timestamp(), erased.thread_id and posts.key(erased.thread_id)
    found = db.execute(
        f"""SELECT comment_id, {site} FROM items
        WHERE (thread_id = :thread_id OR author_key = :author_key) AND decided_at < :before
        UNION SELECT ancestors.comment_id, {site} FROM ancestors JOIN items ON item = id
        WHERE ancestors.author_key = :author_key AND decided_at < :before
        UNION SELECT comment_id, id_scope, NULL FROM posts
        WHERE (thread = :thread OR author = (SELECT id FROM authors WHERE key = :author_key))
        AND decided_at < :before AND NOT is_erased
        AND NOT EXISTS (SELECT 1 FROM items WHERE comment_id = posts.comment_id)""",
        erased.model_dump() | {"before": before, "thread": thread},
    )
    for comment_id, id_scope, url in found.fetchall():
        if _is_on_its_site(erased, comment_id, id_scope, url):
            erase_post(db, comment_id, before)


def erase_nameless_parent(db: Database, comment_id: str) -> None:
    """A `parent_text` with no id goes from the versions of a reply that are kept for verdicts."""
    query = "SELECT decision FROM items WHERE comment_id = ?"
    for (stored,) in db.execute(query, [comment_id]).fetchall():
        items.replace(db, without_ancestors(Decision.model_validate_json(stored), {None}))


def erase_report_reasons(db: Database, newest: Decision) -> None:
    """A reason leaves a post's decisions only when its reporter is erased."""
    query = "SELECT decision FROM items WHERE comment_id = ? AND reports"
    for (stored,) in db.execute(query, [newest.comment_id]).fetchall():
        older = Decision.model_validate_json(stored)
        kept = tuple(each for each in older.report_reasons if each in newest.report_reasons)
        if kept != older.report_reasons:
            items.replace(db, older.model_copy(update={"report_reasons": kept}))


def _is_on_its_site(erased: Erased, comment_id: str, id_scope: str | None, url: object) -> bool:
    if erased.prefixed:
        return comment_id.startswith(f"{erased.id_scope}/")
    is_bare = not (id_scope and comment_id.startswith(f"{id_scope}/"))
    may_be_meant = is_bare or id_scope == erased.id_scope
    # Records from before `prefixed` and a decision's `id_scope` leave only the address to go by.
    if erased.id_scope and url:
        on_it = site_of(str(url)).startswith(f"{erased.id_scope}/")
        return on_it and may_be_meant
    return may_be_meant


def without_ancestors(decision: Decision, ids: Container[str | None]) -> Decision:
    ancestors = tuple(
        Ancestor(id=each.id, text=None) if each.id in ids else each
        for each in decision.context.ancestors
    )
    context = decision.context.model_copy(update={"ancestors": ancestors})
    return decision.model_copy(update={"context": context})
