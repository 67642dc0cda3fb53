"""How common a text's words are in each language that has Latin letters, or is typed in them.

The detectors judge by runs of letters, and need a sentence. Whole words place a shorter text.
"""

import gzip
import re
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from pathlib import Path

from ccc_core.events.languages import ENGLISH

# Each line has a language's tag, a Zipf frequency, and the words that have it.
LISTS_FILE = Path(__file__).with_name("word_lists.txt.gz")
LATIN = "-Latn"
# The list under this tag has other languages' words of abuse, as stems or whole.
RUDE, SHORTEST_INSULT = "rude", 4
_STEM = 6

# Arabic is typed with digits for the sounds that Latin lacks.
_LETTER = "[a-zß-öø-ɏ]"
_WORD = re.compile(rf"(?<![\w'’@#/])[2379]?{_LETTER}++(?:[2379]{_LETTER}*+|'[a-z]++)*+(?![\w/])")
# Frequencies are logarithms to base 10, so a lead of 2 makes a language 100 times as likely.
_UNLISTED, _RARE, _TELLING_LEAD, _BORROWING = 2.5, 3.2, 1.5, 1.0


def latin_words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))


def stem_of(word: str) -> str:
    return word[:_STEM] + "-"


class WordLists:
    def __init__(self, lines: Sequence[str]) -> None:
        self._zipfs: dict[str, dict[str, float]] = {}
        for tag, zipf, *words in map(str.split, lines):
            self._zipfs.setdefault(tag, {}).update(dict.fromkeys(words, float(zipf)))
        self._english, self._rude = self._zipfs.pop(ENGLISH), self._zipfs.pop(RUDE)
        self.telling = {
            word
            for zipfs in self._zipfs.values()
            for word, zipf in zipfs.items()
            if len(word) > 1 and zipf - self._english.get(word, _UNLISTED) >= _TELLING_LEAD
        }
        """The words that are far more common in some other language than in English."""

    def is_everyday(self, word: str) -> bool:
        """In English."""
        return self._english.get(word, _UNLISTED) >= _RARE

    def is_alien(self, word: str) -> bool:
        """It is telling and, unlike "door" or "pour", no everyday English."""
        return word in self.telling and not self.is_everyday(word)

    def is_rude(self, word: str) -> bool:
        is_listed = word in self._rude or stem_of(word) in self._rude
        return is_listed and not self.is_everyday(word)

    def leads(self, words: Sequence[str]) -> dict[str, float]:
        """By how much each language's chance to give these words exceeds that of English."""
        english, leads = [self._english.get(word, _UNLISTED) for word in words], {}
        borrowed = [max(zipf - _BORROWING, _UNLISTED) for zipf in english]
        for tag, zipfs in self._zipfs.items():
            # Hindi in Latin letters is full of English words, and its list is too short for them.
            unlisted = borrowed if tag == "hi" + LATIN else repeat(_UNLISTED)
            leads[tag] = sum(map(zipfs.get, words, unlisted)) - sum(english)
        return leads

    def share_known(self, words: Sequence[str], tag: str = ENGLISH) -> float:
        zipfs = self._english if tag == ENGLISH else self._zipfs[tag]
        return sum(word in zipfs for word in words) / len(words)


@cache
def word_lists() -> WordLists:
    return WordLists(gzip.decompress(LISTS_FILE.read_bytes()).decode().splitlines())
