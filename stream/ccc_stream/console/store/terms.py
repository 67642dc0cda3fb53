"""What the search index holds: a short hash of each word, and never the word.

FTS5 keeps a deleted row's terms until it merges its segments, and an erased post's words must be
gone from the file at once.
"""

import hashlib
import unicodedata
from collections.abc import Iterable

import regex

from ccc_core.records import Decision
from ccc_core.records.verdicts import Verdict
from ccc_core.text.watchlist import words

_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")


def of_decision(decision: Decision, attributes: Iterable[str]) -> str:
    names = (decision.metadata.get(key) for key in ("author", "url", "native_id"))
    fields = [decision.text, *decision.links, decision.comment_id, *names]
    facets = [
        facet("route", decision.route),
        facet("reason", decision.reason),
        facet("community", community(decision)),
        facet("language", decision.language or ""),
        *(facet("attribute", name) for name in attributes),
    ]
    # The `x` keeps a phrase from running on from one field into the next.
    return " x ".join([*(_hashed(str(each)) for each in fields if each is not None), *facets])


def of_query(query: str) -> list[str]:
    """A phrase for each word, and for each run of words in double quotes."""
    parts = regex.findall(r'"[^"]+"|\S+', query)
    return [phrase for part in parts if (phrase := _hashed(part))]


def community(record: Decision | Verdict) -> str:
    """As in a policy, its case makes no difference."""
    return (record.community or "").casefold()


def facet(name: str, value: str) -> str:
    return _hash(f"{name}={value}")


def _hashed(text: str) -> str:
    if not text.isascii():
        text = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(map(_hash, words(text)))


def _hash(word: str) -> str:
    return hashlib.blake2s(word.encode(errors="replace"), digest_size=5).hexdigest()
