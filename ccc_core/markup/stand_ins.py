"""Carries BBCode, spoiler marks and chat tokens past the Markdown parser, which would misread them.

Each is swapped for a number. Only the parser can tell which lie in code, and so stay as typed.
"""

import re
from collections.abc import Iterable, Iterator

from ccc_core.markup.chat_tokens import TOKEN, token_pieces
from ccc_core.markup.from_bbcode import NAMES, TAG, Tag, without_tags
from ccc_core.markup.from_html import KNOWN_TAG
from ccc_core.markup.passages import Aside, Link, Piece

_AUTOLINK = r"<https?://[^\s<>]*+>"
_MARK = re.compile(
    rf"(?=[\\<>!|\[])(?:(?P<token>{TOKEN})|(?P<markdown>\\[!-~]|{KNOWN_TAG}|{_AUTOLINK})"
    rf"|\|\||>!|!(?!{TOKEN}|{KNOWN_TAG}|{_AUTOLINK})<|{TAG})"
)
_CLOSED = re.compile(r"\[/(\w+)")
# It has punctuation at both ends, as the marks do, so that emphasis beside it reads the same.
_STAND_IN = re.compile("(%\ufdd1[0-9]+%)")
# With the noncharacter, or a reference to it, an author could repeat a long mark at little cost.
_FORGED = re.compile("\ufdd1|&#(?:x0*+fdd1|0*+64977);", re.IGNORECASE)

Mark = re.Match[str]


class StandIns:
    def __init__(self, source: str) -> None:
        self._marks: dict[str, Mark] = {}
        self._closed = {name.lower() for name in _CLOSED.findall(source)}
        self.text = _MARK.sub(self._swap, _FORGED.sub("\ufffd", source))

    def as_typed(self, text: str) -> str:
        return "".join(each if isinstance(each, str) else each[0] for each in self._split(text))

    def resolve(self, pieces: Iterable[Piece]) -> list[Piece]:
        """What the parser made of `text`, with each mark read for what it means."""
        parts: list[Piece | Mark] = []
        for piece in pieces:
            if isinstance(piece, str):
                parts += self._split(piece)
            elif isinstance(piece, Aside):
                parts.append(Aside(self.as_typed(piece.text)))
            elif isinstance(piece, Link):
                parts.append(Link(self.as_typed(piece.address), piece.is_image))
            else:
                parts.append(piece)
        spoilers = _spoilers([each for each in parts if isinstance(each, re.Match)])
        items: list[Piece | Tag] = []
        for part in parts:
            if not isinstance(part, re.Match):
                items.append(part)
            elif part not in spoilers:
                items += _meaning(part)
        return without_tags(items)

    def _swap(self, mark: Mark) -> str:
        if mark["markdown"]:
            return mark[0]
        if name := (mark["name"] or "").lower():
            is_link = mark.string.startswith("(", mark.end()) and name != "*"
            if name not in NAMES or (is_link and name not in self._closed):
                return mark[0]
        stand_in = f"%\ufdd1{len(self._marks)}%"
        self._marks[stand_in] = mark
        return stand_in

    def _split(self, text: str) -> Iterator[str | Mark]:
        for part in _STAND_IN.split(text):
            yield self._marks.get(part, part)


def _meaning(mark: Mark) -> Iterator[Piece | Tag]:
    if mark["name"]:
        yield Tag.of(mark)
    elif mark["token"]:
        # An app draws a mention apart from the words that touch it. A link may be part of a word.
        is_apart = mark[0][1] in "@#!/" or mark[0].startswith("<t:")
        before, after = (" " * (is_apart and each.isalnum()) for each in _neighbours(mark))
        yield from (before, *token_pieces(mark[0]), after)
    else:
        yield mark[0]


def _spoilers(marks: list[Mark]) -> set[Mark]:
    """The marks that begin or end a spoiler."""
    paired: set[Mark] = set()
    opened: list[Mark] = []
    for mark in marks:
        if mark[0] == ">!":
            opened.append(mark)
        elif mark[0] == "!<" and opened:
            paired |= {opened.pop(), mark}

    # Bars with a space on both sides mean "or", unless one that touches a word needs them.
    bars = [each for each in marks if each[0] == "||"]
    touching = [each for each in bars if not all(map(str.isspace, _neighbours(each)))]
    if len(touching) % 2:
        odd = bars.index(touching.pop())
        spaced = [each for each in bars[max(odd - 1, 0) : odd + 2] if each not in touching]
        touching += [] if len(spaced) < 2 else spaced[-2:]
    return paired.union(touching)


def _neighbours(mark: Mark) -> tuple[str, str]:
    start, end = mark.span()
    return mark.string[max(start - 1, 0) : start], mark.string[end : end + 1]
