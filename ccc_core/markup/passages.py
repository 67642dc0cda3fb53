"""A post without its markup: what the author wrote, and what the author quoted."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

_BLANK_LINES = re.compile(r"\n\s*\n")


class QuoteMark(NamedTuple):
    syntax: str
    opens: bool


Piece = str | QuoteMark
PARAGRAPH = "\n\n"


class Post(NamedTuple):
    own: str
    quoted: str
    whole: str
    """For people to read. Quoted lines begin with `>`."""


def assemble(pieces: Sequence[Piece]) -> Post:
    passages = [
        (is_quote, text)
        for is_quote, run in groupby(_attributed(pieces), key=lambda pair: pair[0])
        if (text := _BLANK_LINES.sub(PARAGRAPH, "".join(text for _, text in run).strip()))
    ]
    return Post(
        own=PARAGRAPH.join(text for is_quote, text in passages if not is_quote),
        quoted=PARAGRAPH.join(text for is_quote, text in passages if is_quote),
        whole=PARAGRAPH.join(
            "> " + text.replace("\n", "\n> ") if is_quote else text for is_quote, text in passages
        ),
    )


def _attributed(pieces: Sequence[Piece]) -> Iterator[tuple[bool, str]]:
    """Each text, and whether it is quoted. A quote that is never closed quotes nothing."""
    unclosed: dict[str, list[int]] = defaultdict(list)
    steps: dict[int, int] = {}
    for place, piece in enumerate(pieces):
        if isinstance(piece, str):
            continue
        if piece.opens:
            unclosed[piece.syntax].append(place)
        elif unclosed[piece.syntax]:
            steps |= {unclosed[piece.syntax].pop(): 1, place: -1}

    depth = 0
    for place, piece in enumerate(pieces):
        depth += steps.get(place, 0)
        yield depth > 0, piece if isinstance(piece, str) else PARAGRAPH
