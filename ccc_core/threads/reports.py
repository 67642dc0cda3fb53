"""A user's report, which sends a cached post to review."""

from ccc_core.errors import BadRecord
from ccc_core.events.envelope import Arrival
from ccc_core.events.event import as_name
from ccc_core.records.decisions import fingerprint
from ccc_core.threads.cache import Cache, Tombstone
from ccc_core.threads.case import Case
from ccc_core.threads.versions import put_for_deciding

# Counting ends here, because a report that was forgotten would count again when it is redelivered.
_MOST_REPORTERS = 1000


def report(cache: Cache, arrival: Arrival, offset: int) -> list[Case | BadRecord]:
    event, place = arrival.event, arrival.source.place
    held = cache.comment(event.id)
    if isinstance(held, Tombstone) or (held and held.has_outlived(place)):
        return []  # What was reported has been deleted since.
    if held is None or held.thread_id != event.thread_id:
        cause = "the report names a post that is not cached in that thread; publish it, and replay"
        return [] if arrival.silent else [BadRecord("unknown_post", cause)]
    # With neither a reporter nor a time, only its place tells one report from another.
    dated = event.written_at and [event.written_at, event.metadata]
    name = as_name(event.metadata.get("reporter")) or dated or [*place]
    reporter = fingerprint(event.id, name)[:12]
    if reporter not in held.reporters and len(held.reporters) < _MOST_REPORTERS:
        reporters = (*held.reporters, reporter)
        held = held.model_copy(update={"reports": held.reports + 1, "reporters": reporters})
    held = put_for_deciding(cache, held, offset)
    return [] if arrival.silent else [Case.of(cache, held, offset, "reported")]
