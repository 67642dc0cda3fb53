"""Which version of a comment stands, through edits, deletes and returns in any order."""

from ccc_core.events.envelope import Arrival, Source
from ccc_core.events.event import Event
from ccc_core.records.decisions import Withdrawal, fingerprint
from ccc_core.threads.ancestors import authors_above, with_parent_seen
from ccc_core.threads.cache import Cache
from ccc_core.threads.copies import put_listed
from ccc_core.threads.entries import Comment, Tombstone, Version, checksum, checksums_of
from ccc_core.threads.erased import author_of
from ccc_core.threads.naming import thread_of
from ccc_core.threads.sites import site_named

Held = Comment | Tombstone | None

# Leaves room below 2**53, past which JavaScript's numbers are not exact.
_HIGHEST_LIFT = 2**52
_THROUGH_EDITS = "reports", "reporters", "grievances", "appeals", "appeal_reason", "requested"


def store(
    cache: Cache, arrival: Arrival, held: Held, offset: int, least_lift: int = 0
) -> Comment | None:
    """Returns the version that now has to be decided, if any."""
    if held and held.has_outlived(arrival.source.place):
        return None
    if isinstance(held, Tombstone) and not _brings_back(arrival, held):
        return None

    comment = _as_comment(arrival, held, site_named(cache, arrival.event))
    if isinstance(held, Comment) and comment.version.is_older_than(held.version):
        if arrival.event.action == "restore":
            # Its delete may still be on the way, and has to find itself overtaken.
            renewed = {"void_before", "void_log", "changed_at", "silent"}
            comment = held.model_copy(update=comment.model_dump(include=renewed))
        elif held.silent and comment.version.place.precedes(held.version.place):
            return held  # A snapshot row sends nothing, so it cannot answer for this event.
        else:
            return None
    elif not (isinstance(held, Comment) and _is_unchanged(comment, held) and held.parent_seen):
        comment = with_parent_seen(cache, comment, arrival.event)
    if comment.revision_lift < least_lift:
        comment = comment.model_copy(update={"revision_lift": least_lift})
    if not arrival.silent:
        return put_for_deciding(cache, comment, offset)
    put_listed(cache, comment)
    return comment


def put_for_deciding(cache: Cache, comment: Comment, offset: int) -> Comment:
    """Notes whose text the decision may show, so that an erasure finds it."""
    comment = with_parent_seen(cache, comment)
    read_at = offset if comment.parent_seen else comment.parent_read_at
    notes = {"authors_above": authors_above(cache, comment), "parent_read_at": read_at}
    comment = comment.model_copy(update=notes)
    put_listed(cache, comment)
    return comment


def _brings_back(arrival: Arrival, marker: Tombstone) -> bool:
    event, source = arrival.event, arrival.source
    if marker.erased:
        is_newer = event.written_at and marker.written_at and event.written_at > marker.written_at
        return bool(is_newer) or (event.action, marker.erased) == ("restore", "thread")
    if event.action == "restore" or event.recreate:
        return True
    if event.action != "create" or not marker.threadless or marker.void_before is None:
        return False
    # Where ids are free to be used again, a create is a new post unless it may be a late copy.
    if event.written_at and marker.written_at and event.written_at != marker.written_at:
        return event.written_at > marker.written_at
    surely_later = (
        source.place.log == marker.void_log or source.timestamp_ms > marker.void_before[0]
    )
    return surely_later and checksum(event.text) not in marker.checksums


def _as_comment(arrival: Arrival, held: Held, site: str | None) -> Comment:
    event, place = arrival.event, arrival.source.place
    assert event.thread_id is not None and event.text is not None
    live = held if isinstance(held, Comment) else None
    returns = event.action == "restore" or isinstance(held, Tombstone)
    # A new post under an old id has nothing of the old one.
    same_post = held if live or event.action == "restore" else None
    written_at = event.written_at or (live.version.written_at if live else None)
    if live and not returns and (live.text, live.version.written_at) == (event.text, written_at):
        changed_at = live.changed_at
    elif not returns and _has_a_time_of_its_own(event, live):
        changed_at = None
    else:
        changed_at = place.position if held or event.action != "create" else None
    void_before, void_log = (held.void_before, held.void_log) if held else (None, None)
    comment = Comment(
        id=event.id,
        thread_id=event.thread_id,
        parent_id=event.parent_id or (same_post.parent_id if same_post else None),
        text=event.text,
        markup=event.markup,
        metadata=event.metadata,
        version=Version(
            written_at=written_at,
            is_edit=event.action != "create" or bool(live and event.recreate),
            position=place.position,
            log=place.log,
        ),
        silent=arrival.silent,
        changed_at=changed_at,
        void_before=place.position if returns else void_before,
        void_log=place.log if returns else void_log,
        revision_lift=held.revision_lift if held else 0,
        checksums=(*(same_post.checksums[:2] if same_post else ()), *checksums_of(event.text)),
        author_key=author_of(event) or (author_of(same_post) if same_post else None),
        community=event.community or (live.community if live else None),
        language=event.language or (live.language if live and live.text == event.text else None),
        authors_above=live.authors_above if live else None,
        id_scope=site,
        **({name: getattr(live, name) for name in _THROUGH_EDITS} if live else {}),
    )
    if not live or live.parent_id != comment.parent_id:
        return comment
    kept = ["parent_seen", "parent_checksum"]
    if _is_unchanged(comment, live):
        kept += ["parent_read_at", "parent_erased_at", "parent_to_forget"]
    elif live.has_lost_parent:
        return comment
    return comment.model_copy(update={name: getattr(live, name) for name in kept})


def _is_unchanged(comment: Comment, held: Comment) -> bool:
    return (comment.text, comment.parent_id) == (held.text, held.parent_id)


def _has_a_time_of_its_own(event: Event, live: Comment | None) -> bool:
    """Such a version needs no position to be told apart, and so has one id in a file or a topic."""
    before = live.version.written_at if live else None
    return event.updated_at is not None and (before is None or before < event.updated_at)


def delete(
    cache: Cache, arrival: Arrival, held: Held, offset: int, least_lift: int = 0
) -> list[Withdrawal]:
    event, place = arrival.event, arrival.source.place
    lift = max(least_lift, held.revision_lift if held else 0)
    least = 0 if event.thread_id else revision_everywhere(arrival.source)
    if held and held.has_outlived(place) and offset + lift >= least:
        return []
    thread_id = event.thread_id or (held.thread_id if held else None)
    # A partition that never held the comment must not outrank the one that may hold it next.
    revision = max(least, offset + lift if thread_id else offset)
    if isinstance(held, Tombstone) and (held.void_before, held.void_log) == place:
        revision = held.revision or revision
    last = held.version if isinstance(held, Comment) else held
    last_written = last.written_at if last else None
    cache.put(
        marker := Tombstone(
            id=event.id,
            thread_id=thread_id,
            parent_id=held.parent_id if held else event.parent_id,
            void_before=place.position,
            void_log=place.log,
            threadless=not event.thread_id or (isinstance(held, Tombstone) and held.threadless),
            written_at=max(filter(None, (event.written_at, last_written)), default=None),
            checksums=held.checksums if held else (),
            author_key=author_of(held) if held else None,
            erased=held.erased if isinstance(held, Tombstone) else None,
            revision=revision,
            revision_lift=max(lift, revision - offset),
        )
    )
    if arrival.silent or (arrival.broadcast and thread_id is None):
        return []
    withdrawal = Withdrawal(
        decision_id=fingerprint(event.id, "deleted", place.position),
        comment_id=event.id,
        revision=revision,
        thread_id=thread_of(cache, marker),
        reason="deleted",
    )
    return [withdrawal]


def revision_everywhere(source: Source) -> int:
    """For a delete that names no thread: above every partition's offsets, and the same in all."""
    return min(source.timestamp_ms * 1000, _HIGHEST_LIFT)
