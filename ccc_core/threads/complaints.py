"""What has a cached post decided again: a user's report, its author's appeal, or a recall."""

from ccc_core import limits
from ccc_core.errors import BadRecord
from ccc_core.events.envelope import Arrival, Recall
from ccc_core.events.event import Event, as_name
from ccc_core.records.decisions import author_key, fingerprint
from ccc_core.threads import erased, truncation
from ccc_core.threads.cache import Cache
from ccc_core.threads.case import Case
from ccc_core.threads.entries import Comment, Grievance, Tombstone
from ccc_core.threads.sites import scoped
from ccc_core.threads.versions import put_for_deciding

# Counting ends here, because one that was forgotten would count again when it is redelivered.
_MOST_REPORTERS, _MOST_APPEALS = 1000, 20


def complain(cache: Cache, arrival: Arrival, offset: int) -> list[Case | BadRecord]:
    event = arrival.event
    held, is_appeal = cache.comment(event.id), event.action == "appeal"
    if held and held.has_outlived(arrival.source.place):
        return []  # What it is about has been deleted since.
    if isinstance(held, Tombstone) and (held.erased or not is_appeal):
        return []
    if not isinstance(held, Comment) or held.thread_id != event.thread_id:
        cause = (
            "the appeal names a deleted post, whose text is gone; restore it, and appeal again"
            if isinstance(held, Tombstone)
            else f"the {event.action} names a post that is not cached in that thread; "
            "publish it, and replay"
        )
        return [] if arrival.silent else [BadRecord("unknown_post", cause)]
    held = _appealed(held, arrival) if is_appeal else _reported(cache, held, arrival)
    held = put_for_deciding(cache, held, offset)
    return [] if arrival.silent else [Case.of(cache, held, offset, "recalled")]


def recall(cache: Cache, call: Recall, offset: int) -> list[Case]:
    held, last = erased.as_it_stands(cache, call.comment_id), cache.truncated()
    if not isinstance(held, Comment) or (last and truncation.came_before(held, last.place)):
        return []
    if call.requested:
        held = held.model_copy(update={"requested": True})
    elif held.parent_erased_at is not None:
        return []  # Its last reading under that parent stands.
    return [Case.of(cache, put_for_deciding(cache, held, offset), offset, "recalled")]


def _reported(cache: Cache, post: Comment, report: Arrival) -> Comment:
    event, grievances = report.event, post.grievances
    key = _key_of(report, reporter := as_name(event.metadata.get("reporter")))
    if key in post.reporters or len(post.reporters) >= _MOST_REPORTERS:
        return post
    sender = author_key(scoped(event, reporter))
    erasure = cache.erasure("author", sender) if sender else None
    is_erased = erasure and erased.came_before(erasure, report.source.place, event.written_at)
    reason = None if is_erased else _reason_of(event)
    if reason not in (None, *post.report_reasons) and len(grievances) < limits.REPORT_REASONS:
        grievances += (Grievance(reporter_key=sender, reason=reason),)
    counted = {"reports": post.reports + 1, "reporters": (*post.reporters, key)}
    return post.model_copy(update=counted | {"grievances": grievances})


def _appealed(post: Comment, appeal: Arrival) -> Comment:
    if (key := _key_of(appeal)) in post.appeals or len(post.appeals) >= _MOST_APPEALS:
        return post
    changes = {"appeals": (*post.appeals, key), "appeal_reason": _reason_of(appeal.event)}
    return post.model_copy(update=changes)


def _key_of(arrival: Arrival, sender: str | None = None) -> str:
    """With neither a sender nor a time, only its place tells one from another."""
    event = arrival.event
    dated = event.written_at and [event.written_at, event.metadata]
    return fingerprint(event.id, sender or dated or [*arrival.source.place])[:12]


def _reason_of(event: Event) -> str | None:
    reason = event.metadata.get("reason")
    return (reason.strip()[: limits.REASON_CHARS] or None) if isinstance(reason, str) else None
