"""A post without its markup: what the author wrote, and what the author quoted."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

_BLANK_LINES = re.compile(r"\n\s*\n")
# A browser shows `id<x>iot` and `id<!-- -->iot` as one word.
_WITHIN_A_WORD = re.compile(r"(?<=\w)(?:<[^<>]*+>)++(?=\w)")


class Aside(NamedTuple):
    """Text that some readers never see. It goes last, so that it cannot break up a word."""

    text: str


class QuoteMark(NamedTuple):
    syntax: str
    opens: bool


class Link(NamedTuple):
    """Where a link or an image points. The model does not read it."""

    address: str
    is_image: bool


Piece = str | Aside | QuoteMark | Link
PARAGRAPH = "\n\n"


class Post(NamedTuple):
    own: str
    quoted: str
    whole: str
    """For people to read. Quoted lines begin with `>`."""

    @property
    def as_parent(self) -> str:
        """What a reply to it answers: its own words, or what it quotes if it has none."""
        return self.own or self.quoted

    def in_whole(self, spans: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
        """Offsets into `own`, as offsets into `whole`."""
        if not self.quoted:
            return tuple(spans)
        places: list[int] = []
        at, own = 0, self.own + PARAGRAPH
        for paragraph in self.whole.split(PARAGRAPH):
            room = len(paragraph) + len(PARAGRAPH)
            if own.startswith(paragraph + PARAGRAPH, len(places)):
                places += range(at, at + room)
            at += room
        return tuple((places[start], places[end - 1] + 1) for start, end in spans)


def assemble(pieces: Sequence[Piece]) -> Post:
    passages = [
        (is_quote, text)
        for is_quote, run in groupby(_attributed(pieces), key=lambda pair: pair[0])
        if (text := _passage(piece for _, piece in run))
    ]
    return Post(
        own=PARAGRAPH.join(text for is_quote, text in passages if not is_quote),
        quoted=PARAGRAPH.join(text for is_quote, text in passages if is_quote),
        whole=PARAGRAPH.join(
            "> " + text.replace("\n", "\n> ") if is_quote else text for is_quote, text in passages
        ),
    )


def without_quotes(whole: str) -> str:
    """The author's own words, from the `whole` of a post that is known to quote."""
    return PARAGRAPH.join(each for each in whole.split(PARAGRAPH) if not each.startswith("> "))


def _passage(run: Iterable[str | Aside]) -> str:
    pieces = list(run)
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    asides = [piece.text for piece in pieces if isinstance(piece, Aside) and piece.text]
    asides += _WITHIN_A_WORD.findall(text)
    text = _WITHIN_A_WORD.sub("", text).strip()
    text += "".join(f" ({each})" for each in dict.fromkeys(asides))
    return _BLANK_LINES.sub(PARAGRAPH, text.strip())


def _attributed(pieces: Sequence[Piece]) -> Iterator[tuple[bool, str | Aside]]:
    """Each text, and whether it is quoted. A quote that is never closed quotes nothing."""
    unclosed: dict[str, list[int]] = defaultdict(list)
    steps: dict[int, int] = {}
    for place, piece in enumerate(pieces):
        if not isinstance(piece, QuoteMark):
            continue
        if piece.opens:
            unclosed[piece.syntax].append(place)
        elif unclosed[piece.syntax]:
            steps |= {unclosed[piece.syntax].pop(): 1, place: -1}

    depth = 0
    for place, piece in enumerate(pieces):
        depth += steps.get(place, 0)
        if not isinstance(piece, Link):
            yield depth > 0, PARAGRAPH if isinstance(piece, QuoteMark) else piece
