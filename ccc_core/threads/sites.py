"""Keeps apart the ids of sites that each count from 1.

An event's `id_scope` goes in front of its ids, unless it is `CCC_SITE`. Events travel and are keyed
as they were published, so a wrong setting is mended by a restart and moves no thread.
"""

from ccc_core.errors import CccError
from ccc_core.events.event import Event
from ccc_core.threads.cache import Cache


def with_unique_ids(cache: Cache, event: Event) -> Event:
    """On the way out, `id_scope` is set only if the ids were prefixed with it."""
    if (site := event.id_scope) is None:
        return event
    is_own = cache.site is not None and _plain(site) == _plain(cache.site)
    if (first := cache.first_site()) and is_own != (site == first.site):
        raise CccError(
            f"the cache holds the ids of {first.site} with no site in front; set "
            f"CCC_SITE={first.site}. If another partition then asks for another site, start afresh "
            "under a new CCC_PREFIX"
        )
    if is_own:
        return event.model_copy(update={"id_scope": None})
    names = ("id", "thread_id", "parent_id")
    return event.model_copy(update={name: scoped(event, getattr(event, name)) for name in names})


def site_named(cache: Cache, event: Event) -> str | None:
    """For an event whose ids have been made unique. Bare ids are those of `CCC_SITE`."""
    return event.id_scope or (_plain(cache.site) if cache.site else None)


def _plain(site: str) -> str:
    """The setting may be written as an address."""
    return site.split("://", 1)[-1].rstrip("/").casefold()


def scoped(event: Event, name: str | None) -> str | None:
    return f"{event.id_scope}/{name}" if event.id_scope and name else name
