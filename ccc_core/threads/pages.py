"""A search of the cache, a page at a time.

The cache has no index to keep up, because a page is searched as bytes and only the few entries
that match are parsed.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ccc_core.records.decisions import Withdrawal
from ccc_core.threads.cache import comment_key
from ccc_core.threads.case import Case

Entries = Iterable[tuple[bytes, bytes]]


class Page(NamedTuple):
    steps: list[Case | Withdrawal]
    stopped_at: str | None
    """The last id that was dealt with, unless it was the last of all."""


def search(
    entries: Entries,
    matches: Callable[[bytes], bool],
    most_searched: int | None,
    most_parsed: int | None,
) -> tuple[list[str], str | None]:
    """The ids of the comments that match, and where the page stopped."""
    prefix, found = comment_key(""), []
    for searched, (key, value) in enumerate(entries, 1):
        if not key.startswith(prefix):
            break
        if matches(value):
            found.append(key.removeprefix(prefix).decode())
        if (searched == most_searched or len(found) == most_parsed) and key != prefix:
            return found, key.removeprefix(prefix).decode()
    return found, None
