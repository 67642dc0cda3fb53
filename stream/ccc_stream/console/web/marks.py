"""Marks in a post's text: what an edit changed, and the sentences that offend."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

import regex

Runs = list[tuple[str, str]]
"""Each stretch of the text after its element: `mark`, `ins`, `del`, or none."""

_MOST_WORDS_COMPARED = 2_000
_DIRECTION_CHARS = 1_000
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_BLANK = r"[\p{White_Space}\p{Default_Ignorable_Code_Point}\u2800]"
_FIRST_SIGN = regex.compile(rf"(?!{_BLANK}).")
_LAST_SIGN = regex.compile(rf"(?r)(?!{_BLANK}).\N{{VARIATION SELECTOR-16}}?")
_BLANK_LINES = regex.compile(rf"[\n\r\v\f\x85\u2028\u2029]{_BLANK}{{2,}}+")
_WIDE_GAPS = regex.compile(rf"{_BLANK}{{40,}}+")


def compact(text: str) -> str:
    """Blank lines and invisible signs must not push the words out of sight."""
    return _with_short_gaps(text).strip()


def _with_short_gaps(text: str) -> str:
    def shortened(gap: regex.Match[str]) -> str:
        lines = gap[0].splitlines()
        return "\n\n" + lines[-1] * lines[-1].isspace() if len(lines) > 2 else gap[0]

    return _WIDE_GAPS.sub(" ", _BLANK_LINES.sub(shortened, text))


def direction(text: str | None) -> str:
    """A browser goes by the first letter, which in an Arabic post is often that of a mention."""
    start = (text or "")[:_DIRECTION_CHARS]
    is_mostly = 2 * len(_RIGHT_TO_LEFT.findall(start)) > sum(map(str.isalpha, start))
    return "rtl" if is_mostly else "auto"


def plain(text: str) -> Runs:
    return [("", compact(text))]


def offending(text: str, spans: Iterable[tuple[int, int]]) -> Runs:
    """The text as `compact` gives it. It is cut first, since the offsets count every blank."""
    runs: Runs = []
    at = 0
    for start, end in sorted(spans):
        start, end = (min(max(each, at), len(text)) for each in (start, end))
        # A mark begins and ends on something visible, so no gap is shortened in two halves.
        first, last = _FIRST_SIGN.search(text, start, end), _LAST_SIGN.search(text, start, end)
        if first and last:
            runs += [("", text[at : first.start()]), ("mark", text[first.start() : last.end()])]
            at = last.end()
    if not runs:
        return plain(text)
    before, *between, after = (
        (element, _with_short_gaps(part)) for element, part in [*runs, ("", text[at:])]
    )
    return [("", before[1].lstrip()), *between, ("", after[1].rstrip())]


def changes(before: str, after: str) -> Runs:
    old, new = (re.findall(r"\s+|\S+\s*", compact(text)) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        return [("ins", "".join(new))]
    runs: Runs = []
    for kind, a, b, c, d in SequenceMatcher(None, _bare(old), _bare(new)).get_opcodes():
        removed, added = "".join(old[a:b]), "".join(new[c:d])
        runs += [("", added)] if kind == "equal" else [("del", removed), ("ins", added)]
    return [run for run in runs if run[1]]


def _bare(words: list[str]) -> list[str]:
    return [word.strip() for word in words]
