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
    """The one that stands if it is stored, or else the last that was judged."""
    words: Ancestor | None
    """As it reads now, if that is kept."""
    is_edited: bool
    """Since `decision`."""


class Judged(NamedTuple):
    verdict: Verdict
    decision: Decision | None

    def news_in(self, now: Decision) -> list[str]:
        """What has come since, for which `items.requeue` has the post wait again."""
        if not (then := self.decision):
            return []
        is_harmless = self.verdict.verdict == "harmless"
        causes = {
            "a new text": items.text_digest(now) != items.text_digest(then),
            "an appeal": now.appeals > then.appeals,
            "new reports": now.reports > then.reports,
            "a late parent": now.context.status == "found" and then.context.status != "found",
            "a pile-on": is_harmless and now.pile_on and not then.pile_on,
        }
        return [cause for cause, is_so in causes.items() if is_so]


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
    """A version that is kept only because someone has it open is no part of it."""
    comment = post.comment_id
    newest, decision = items.newest(db, comment), items.standing(db, comment)
    if not decision and (last := last_judged(db, comment)):
        decision = last.decision
    is_edited = bool(decision and threads.edited_since(db, decision))
    words = (threads.edited_since(db, newest) if newest else None) or threads.kept(db, comment)
    known = words if words and words.text is not None else None
    return Summary(post, state(db, post), decision, known, is_edited)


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
