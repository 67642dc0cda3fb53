"""Finds the sentences that a model reads one by one, so that calm ones cannot dilute another."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Of Chinese and Japanese, Hindi, and Arabic.
_OTHER_STOPS = "。！？।؟"  # noqa: RUF001
_BOUNDARY = re.compile(
    # Reported speech stays with the words that report it.
    r"""(?P<speech>["“][^"“”\n]{1,120}?(?=[.!?…]*["”]))"""
    r"|(?P<abbreviation>\b(?:[Mm]rs?|[Mm]s|[Dd]r|[Ss]t|vs|e\.g|i\.e|U\.S)\.)"
    r"""|(?<![.!?…])[.!?…]++["'”’)\]]{0,3}(?:\s++|(?<=[a-z].)(?=[A-Z][a-z ]))"""
    rf"|[{_OTHER_STOPS}]++[」』]?\s*+"
    # A line that goes on in lower case was only wrapped.
    r"|\n(?:[^\S\n]*+\n\s*+|(?![^\S\n]*+[a-z]))"
    r"""|(?P<closing>["”])"""
)
# A clause of Chinese or Japanese, which has no spaces and yet is many words.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{5}")


def sentence_spans(text: str) -> list[Span]:
    """Offsets in characters. A run of single words, as in `You. Are. Dumb.`, is one sentence."""
    spans: list[Span] = []
    in_a_run = False
    for start, end in _fragments(text):
        is_one_word = len(text[start:end].split(maxsplit=1)) == 1 and not _UNSPACED.search(
            text, start, end
        )
        spans.append((spans.pop()[0] if in_a_run and is_one_word else start, end))
        in_a_run = is_one_word
    return spans


def _fragments(text: str) -> Iterator[Span]:
    ends = [match.end() for match in _BOUNDARY.finditer(text) if not match.lastgroup]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if words := text[start:end].lstrip():
            yield end - len(words), end - len(words) + len(words.rstrip())
