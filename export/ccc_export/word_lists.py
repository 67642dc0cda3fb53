"""`python -m ccc_export.word_lists` rebuilds the lists that place a few words in a language."""

import gzip
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product

import wordfreq

from ccc_core.events.languages import ENGLISH
from ccc_core.text.word_lists import LATIN, LISTS_FILE, RUDE, SHORTEST_INSULT, latin_words, stem_of
from ccc_export.data.example import Example, Part
from ccc_export.data.romanised import romanised
from ccc_export.data.written import Written

_IN_LATIN_LETTERS = ("cs", "de", "es", "fr", "id", "it", "nl", "pl", "pt", "ro", "sv", "tr")
_ROMANISED = ("ar", "hi", "ru")
# On the Zipf scale, where a word that comes once in a million is 3, and once in a thousand 6.
_RAREST_ENGLISH, _RAREST, _SEEN_ONCE = 2.6, 4.0, 4.5
_RAREST_KIN = 1.8
_WRITTEN_OFTEN = 3
_PARTS: tuple[Part, ...] = ("train", "validation")
_ALARMING_KINDS = ("friendly_swearing", "false_friends")

Zipfs = dict[str, float]


def word_lists() -> dict[str, Zipfs]:
    """The written lines add the slang and the insults that are too rare for `wordfreq`'s top."""
    english = dict.fromkeys(_written(ENGLISH), _RAREST_ENGLISH) | _common(ENGLISH, _RAREST_ENGLISH)
    lists = {ENGLISH: english}
    for language in _IN_LATIN_LETTERS:
        rare = dict.fromkeys(_written(language).keys() - english.keys(), _RAREST)
        lists[language] = rare | _common(language, _RAREST)
    for language in _ROMANISED:
        counts = _written(language)
        typed = {
            word: _SEEN_ONCE + math.log10(count)
            for word, count in counts.items()
            if count >= _WRITTEN_OFTEN or word not in english
        }
        # Nobody spells Arabic as a table does, since its script leaves out the short vowels.
        common = {} if language == "ar" else _common(language, _RAREST + 0.5)
        lists[language + LATIN] = common | typed
    return lists | {RUDE: dict.fromkeys(_rude(), 0)}


def _rude() -> set[str]:
    """The words that the written lines use in abuse, and seldom otherwise."""
    abusive, harmless = defaultdict(list), Counter[str]()
    for part, language in product(_PARTS, (ENGLISH, *_IN_LATIN_LETTERS, *_ROMANISED)):
        for each in Written(part, language).examples(random.Random(0)):
            words = {word for word in _words(each) if len(word) >= SHORTEST_INSULT}
            if each.labels["abuse"] < 0.5:
                harmless.update(() if each.kind in _ALARMING_KINDS else map(stem_of, words))
            elif language != ENGLISH:
                for word in words:
                    abusive[stem_of(word)].append(word)
    rude = {stem: words for stem, words in abusive.items() if len(words) > 2 * harmless[stem]}
    # The stem of "mongolo" would send every sentence about Mongols to the second model.
    english = _common(ENGLISH, _RAREST_KIN)
    shared = {stem_of(word) for word in english if word not in rude.get(stem_of(word), ())}
    return {each for stem, words in rude.items() for each in (words if stem in shared else [stem])}


def _common(language: str, rarest: float) -> Zipfs:
    found: Zipfs = {}
    for word, share in wordfreq.get_frequency_dict(language).items():
        if (zipf := math.log10(share) + 9) < rarest:
            break
        # The lists of other scripts also hold English words, which say nothing of them.
        is_loan = language in _ROMANISED and word.isascii()
        if latin_words(spelt := romanised(word)) == [spelt] and not is_loan:
            found.setdefault(spelt, zipf)
    return found


def _written(language: str) -> Counter[str]:
    examples = Written("train", language).examples(random.Random(0))
    return Counter(word for each in examples for word in _words(each))


def _words(example: Example) -> list[str]:
    return latin_words(example.text if example.language == "ar" else romanised(example.text))


def _lines(lists: dict[str, Zipfs]) -> Iterable[str]:
    for tag, zipfs in lists.items():
        levels = defaultdict(list)
        for word, zipf in zipfs.items():
            levels[round(zipf, 1)].append(word)
        for zipf, words in sorted(levels.items(), reverse=True):
            yield f"{tag} {zipf} {' '.join(sorted(words))}\n"


if __name__ == "__main__":
    LISTS_FILE.write_bytes(gzip.compress("".join(_lines(word_lists())).encode(), mtime=0))
