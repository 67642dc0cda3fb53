"""A post's address, reduced to what all the ways of sharing it have in common."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

_OTHER_FRONT = re.compile(r"^(www|m|old|new|np)\.|:(80|443)$")
_SLUGS = [
    (re.compile(shape), without)
    for shape, without in (
        (r"/t/(?!\d+(?:/|$))[^/]+(?=/\d+(?:/|$))", "/t"),  # Discourse: /t/slug/70/3
        (r"(/t/\d+)/1$", r"\1"),  # Its first post goes by the topic's address too.
        (r"^(?:/(?:r|u|user)/[^/]+)?(/comments/\w+)(?:/[^/]*)?", r"\1"),  # Reddit
        (r"(/(?:questions|topic)/\d+)/(?!\d+(?:/|$))[^/]+", r"\1"),  # Stack Exchange, NodeBB
        (r"(/(?:d|topic)/\d+)-[^/]*", r"\1"),  # Flarum, Invision: /d/70-slug/3
        (r"(/threads/)[^/]+\.(?=\d+(?:/|$))", r"\1"),  # XenForo: /threads/slug.70
    )
]
_TRACKING = re.compile(r"u|utm_\w+")
_MOST_PARAMETERS = 8


class Link(NamedTuple):
    place: str
    parameters: tuple[tuple[str, str], ...]
    fragment: str


def reduced(address: str) -> Link | None:
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
    except ValueError:
        return None
    path = unquote(parts.path).casefold().rstrip("/")
    for shape, without in _SLUGS:
        path = shape.sub(without, path)
    given = {each for each in parse_qsl(parts.query) if not _TRACKING.fullmatch(each[0])}
    host = _OTHER_FRONT.sub("", parts.netloc.casefold())
    return Link(host + path, tuple(sorted(given))[:_MOST_PARAMETERS], parts.fragment)


def meant_by(shared: str) -> Iterator[Link]:
    """The most exact first. A parameter or a fragment may name the post, or be the sharer's."""
    if link := reduced(shared):
        for fragment in dict.fromkeys((link.fragment, "")):
            for count in range(len(link.parameters), -1, -1):
                for kept in combinations(link.parameters, count):
                    yield Link(link.place, kept, fragment)
