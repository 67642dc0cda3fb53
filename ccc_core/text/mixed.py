"""Finds the sentences of a post that are not in the post's own language."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import regex

from ccc_core import limits
from ccc_core.events.languages import ENGLISH
from ccc_core.text.language import Language, language_of
from ccc_core.text.sentences import Span, sentence_spans
from ccc_core.text.word_lists import LATIN, SHORTEST_INSULT, latin_words, word_lists

_OTHER_SCRIPT = regex.compile(r"(?:[\p{L}--\p{Latin}]\p{M}*+){2}", regex.V1)
# Addresses and mentions are nobody's words, and a capital inside a sentence marks a name.
_NAME = regex.compile(r"(?<!\S)[^\s/@]*+[/@]\S*+|(?<=\w[,:]? [\"“(']?)\p{Lu}\p{Ll}++")
_FEW_WORDS, _SHORT_SENTENCE = 3, 4
# With so many words of each language, a sentence is a mixed one.
_WORDS_OF_A_MIX, _ENGLISH_LEAD = 2, 0.9


class Aside(NamedTuple):
    span: Span
    language: Language | None
    """None if no detector can place it, and it may well be English."""
    has_english: bool = False
    """It is partly in that language, and partly in English."""
    is_rude: bool = False
    """Though it is not placed, it has a word with which another language insults."""


def asides(text: str, language: Language) -> list[Aside]:
    """English sentences in a post of another language, and the others in an English post."""
    if len(text) > limits.TOKENIZED_CHARS:
        # Its middle is not read, and it goes to review for that.
        text = text[: limits.TOKENIZED_CHARS // 2]
    if language.likeliest != ENGLISH:
        english = Language.known(ENGLISH)
        return [Aside(span, english) for span, each in _sentences(text) if _is_english(each)]
    suspects = ((span, each) for span, each in _sentences(text) if _may_be_foreign(each))
    found = (_placed(span, each) for span, each in suspects)
    # In a longer post, a stray word that is no insult is nearly always a name or a heading.
    is_short = len(text.split(maxsplit=_SHORT_SENTENCE)) <= _SHORT_SENTENCE
    return [each for each in found if each.language or each.is_rude or is_short]


def only(text: str, spans: Iterable[Span]) -> str:
    """Line breaks stand for the rest, so that offsets into the result are offsets into `text`."""
    kept = ""
    for start, end in spans:
        kept = kept.ljust(start, "\n") + text[start:end]
    return kept


def without(text: str, spans: Iterable[Span]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return only(text, zip(edges[::2], edges[1::2], strict=True))


def _sentences(text: str) -> list[tuple[Span, str]]:
    return [((start, end), text[start:end]) for start, end in sentence_spans(text)]


def _is_english(sentence: str) -> bool:
    return language_of(sentence).code == ENGLISH


def _may_be_foreign(text: str) -> bool:
    """Quick, since every English sentence is asked."""
    if not text.isascii() and _OTHER_SCRIPT.search(text):
        return True
    lists, words = word_lists(), latin_words(text)
    if len(words) <= _FEW_WORDS:
        long = [each for each in words if len(each) >= SHORTEST_INSULT]
        if (long and not lists.share_known(long)) or not "".join(words).isascii():
            return True
    if any(map(lists.is_rude, words)):
        return True
    if lists.telling.isdisjoint(words):
        return False
    if len(words) <= _SHORT_SENTENCE:
        return True
    words = latin_words(_NAME.sub(" ", text))
    is_telling = [each in lists.telling for each in words]
    return any(map(all, pairwise(is_telling))) or any(
        lists.is_alien(each) for each in words if len(each) >= SHORTEST_INSULT
    )


def _placed(span: Span, sentence: str) -> Aside:
    """Only on good evidence is it wholly foreign, since the English model then passes it over."""
    language, lists, words = language_of(sentence), word_lists(), latin_words(sentence)
    unplaced = Aside(span, None, is_rude=any(map(lists.is_rude, words)))
    if language.likeliest == ENGLISH:
        aliens = [each for each in latin_words(_NAME.sub(" ", sentence)) if lists.is_alien(each)]
        if len(set(aliens)) < _WORDS_OF_A_MIX:
            return unplaced
        leads = lists.leads(aliens)
        likeliest = max(leads, key=leads.__getitem__).removesuffix(LATIN)
        return Aside(span, Language(None, likeliest), has_english=True)
    if words and (len(words) == 1 or lists.telling.isdisjoint(words)):
        return unplaced
    english = sum(max(lists.leads([each]).values()) <= -_ENGLISH_LEAD for each in words)
    return Aside(span, language, has_english=english >= _WORDS_OF_A_MIX)
