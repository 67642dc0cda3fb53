"""A comment's sentences, with the offsets by which JavaScript and Perspective count."""

import math
import re
from typing import NamedTuple

# Each span is scored by itself, so a comment of a thousand one-word lines needs a limit.
MOST_SPANS = 50

_SENTENCE_END = re.compile(r"""(?<=[.!?…])["'”’)]{0,3}\s++|[。！？।؟]++\s*+|\n\s*+""")  # noqa: RUF001


class Span(NamedTuple):
    text: str
    begin: int
    end: int


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def sentences(text: str) -> list[Span]:
    """They cover the text with no gap. Past the limit, neighbours share a span."""
    first_word = len(text) - len(text.lstrip())
    ends = [match.end() for match in _SENTENCE_END.finditer(text, first_word)]
    ends = [end for end in ends if end < len(text)]
    together = math.ceil((len(ends) + 1) / MOST_SPANS)
    spans, start, begin = [], 0, 0
    for stop in [*ends[together - 1 :: together], len(text)]:
        end = begin + utf16_length(text[start:stop])
        spans.append(Span(text[start:stop], begin, end))
        start, begin = stop, end
    return spans
