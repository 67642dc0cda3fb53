"""Marks in a post's text: what an edit changed, and the sentence that the model finds worst."""

import asyncio
import logging
import re
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

import regex

from ccc_core.errors import CccError
from ccc_core.events.languages import ENGLISH
from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from ccc_core.model.bundle import multilingual_bundle
from ccc_core.model.windows import ends_of
from ccc_core.records import Decision
from ccc_core.text.spans import sentences

log = logging.getLogger(__name__)

Runs = list[tuple[str, str]]
"""Each stretch of the text after its element: `mark`, `ins`, `del`, or none."""

_WORTH_MARKING = 0.25
_MOST_WORDS_COMPARED = 2_000
_DIRECTION_CHARS = 1_000
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_BLANK = r"[\p{White_Space}\p{Default_Ignorable_Code_Point}\u2800]"
_BLANK_LINES = regex.compile(rf"[\n\r\v\f\x85\u2028\u2029]{_BLANK}{{2,}}+")
_WIDE_GAPS = regex.compile(rf"{_BLANK}{{40,}}+")


def compact(text: str) -> str:
    """Blank lines and invisible signs must not push the words out of sight."""

    def shortened(gap: regex.Match[str]) -> str:
        lines = gap[0].splitlines()
        return "\n\n" + lines[-1] * lines[-1].isspace() if len(lines) > 2 else gap[0]

    return _WIDE_GAPS.sub(" ", _BLANK_LINES.sub(shortened, text)).strip()


def direction(text: str | None) -> str:
    """A browser goes by the first letter, which in an Arabic post is often that of a mention."""
    start = (text or "")[:_DIRECTION_CHARS]
    is_mostly = 2 * len(_RIGHT_TO_LEFT.findall(start)) > sum(map(str.isalpha, start))
    return "rtl" if is_mostly else "auto"


def plain(text: str) -> Runs:
    return [("", compact(text))]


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


@cache
def _scorer(bundle: Path) -> OnnxScorer | None:
    try:
        return OnnxScorer(bundle)
    except CccError as error:
        log.warning("no sentence will be marked: %s", error)
        return None


class Marker:
    """Scores a post's sentences when it is opened, which spares the workers that for every flag."""

    def __init__(self, bundle: Path | None) -> None:
        self._bundle = bundle or DEFAULT_BUNDLE
        self._turn = asyncio.Lock()

    async def worst_sentence(self, decision: Decision) -> Runs:
        text = decision.text or ""
        parts = [span.text for span in sentences(compact(text))]
        if len(parts) < 2 or ends_of(text) != text or not decision.understood:
            return plain(text)
        async with self._turn:
            scores = await asyncio.to_thread(self._score, parts, decision.language)
        if (worst := max(scores)) < _WORTH_MARKING:
            return plain(text)
        at = scores.index(worst)
        before, sentence, after = "".join(parts[:at]), parts[at], "".join(parts[at + 1 :])
        marked = sentence.rstrip()
        return [("", before), ("mark", marked), ("", sentence[len(marked) :] + after)]

    def _score(self, parts: list[str], language: str | None) -> list[float]:
        bundles = filter(None, (self._bundle, multilingual_bundle()))
        scorers = filter(None, map(_scorer, bundles))
        scorer = next((each for each in scorers if (language or ENGLISH) in each.languages), None)
        return [(scorer.score(part).toxicity or 0) if scorer else 0 for part in parts]
