"""How a post stands now. Every page takes that from here, so that no two can disagree."""

from typing import Literal, NamedTuple

from ccc_core.records import Decision
from ccc_core.records.decisions import Ancestor, fingerprint
from ccc_core.records.verdicts import Rating, Verdict
from ccc_stream.console.store import items, posts, threads, verdicts
from ccc_stream.console.store.database import Database
from ccc_stream.console.store.posts import Post

State = Rating | Literal["waiting", "allowed", "deleted"]


class Summary(NamedTuple):
    """For a row of a list, or a branch of the conversation."""

    post: Post
    state: State
    decision: Decision | None
    """The newest that is stored."""
    words: Ancestor | None
    """As it reads now, if that is kept."""
    is_edited: bool
    """Since `decision`."""


class Judged(NamedTuple):
    verdict: Verdict
    decision: Decision | None


class Matter(NamedTuple):
    """What a verdict that is given now would be on."""

    decision: Decision
    edited: Ancestor | None
    """How the post reads now, if it has been allowed with another text since."""
    waits: bool
    verdict: Verdict | None
    """The last on the text of `decision`."""

    @property
    def seen(self) -> str:
        return fingerprint(threads.seen(self.decision), self.edited and [self.edited.text])


def state(db: Database, post: Post) -> State:
    """A reply of the random sample counts as allowed until it is rated."""
    if post.is_erased:
        return "deleted"
    if items.waits_as_flag(db, post.comment_id):
        return "waiting"
    last = verdicts.last_on_post(db, post.comment_id)
    return "allowed" if not last else "toxic" if last.verdict == "toxic" else "harmless"


def summary(db: Database, post: Post) -> Summary:
    decision = items.newest(db, post.comment_id)
    edited = threads.edited_since(db, decision) if decision else None
    words = edited or threads.kept(db, post.comment_id)
    known = words if words and words.text is not None else None
    return Summary(post, state(db, post), decision, known, edited is not None)


def last_judged(db: Database, comment_id: str) -> Judged | None:
    verdict = verdicts.last_on_post(db, comment_id)
    return Judged(verdict, items.find(db, verdict.decision_id)) if verdict else None


def matter(db: Database, comment_id: str) -> Matter | None:
    if waiting := items.waiting(db, comment_id):
        decision = threads.up_to_date(db, waiting)
        return Matter(decision, None, True, verdicts.on_text(db, decision))
    last = last_judged(db, comment_id)
    judged = last.decision if last else None
    if not judged or posts.reads_otherwise(db, judged):
        judged = items.standing(db, comment_id) or judged
    if not judged:
        return None
    return Matter(judged, threads.edited_since(db, judged), False, verdicts.on_text(db, judged))
