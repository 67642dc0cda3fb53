"""Letters in costume: styled, borrowed from another script, or glued to a symbol."""

import unicodedata
from functools import cache, lru_cache

import regex

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_STYLED = regex.compile(
    r"(?:LATIN LETTER SMALL CAPITAL|REGIONAL INDICATOR SYMBOL LETTER"
    r"|(?:NEGATIVE )?(?:CIRCLED|SQUARED|PARENTHESIZED) LATIN \w+ LETTER) ([A-Z])"
)
_MAYBE_STYLED = regex.compile(r"[[\p{Latin}\p{S}\p{Cn}\p{No}]--\p{ASCII}]", regex.V1)
_FLAG = regex.compile(r"(?<!\p{RI})\p{RI}{2}(?!\p{RI})")
_WORD = regex.compile(r"[\p{L}\p{M}\d]+")
_LATIN = regex.compile(r"\p{Latin}")
_FOREIGN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_LATIN_RUN = regex.compile(r"[A-Za-z]{3,}")
_LATIN_MAJORITY = 4
# In use by text generators, though Unicode does not list them as confusable with these letters.
_ALSO_ALIKE = dict(zip("мкεғǫІΙ", "mkefqII", strict=True))


def plain_letters(text: str) -> str:
    """Words that are really of another script are left as they are."""
    text = _FLAG.sub(r" \g<0> ", _INVISIBLE.sub("", text))
    text = unicodedata.normalize("NFKC", _MAYBE_STYLED.sub(_unstyle, text))
    if not (foreign := len(_FOREIGN.findall(text))):
        return text
    # Letters that could not pass for Latin ones show that another script is really in use.
    unmistakable = len(_FOREIGN.findall(text.translate(_look_alikes())))
    is_latin = len(_LATIN.findall(text)) > (
        max(foreign, _LATIN_MAJORITY * unmistakable) if unmistakable else 0
    )
    return _WORD.sub(lambda word: _in_latin(word[0], text_is_latin=is_latin), text)


def _unstyle(match: regex.Match[str]) -> str:
    return _unstyled(match[0])


@lru_cache(maxsize=4096)
def _unstyled(character: str) -> str:
    if styled := _STYLED.fullmatch(unicodedata.name(character, "")):
        return styled[1].lower()
    # A tokenizer that lacks a symbol would lose the word that touches it as well.
    return character if character.isalpha() else f" {character} "


def _in_latin(word: str, *, text_is_latin: bool) -> str:
    foreign = len(_FOREIGN.findall(word))
    if not foreign or not (text_is_latin or len(_LATIN.findall(word)) >= foreign):
        return word
    if not _FOREIGN.search(respelt := word.translate(_look_alikes())):
        return respelt
    return _LATIN_RUN.sub(r" \g<0> ", word) if text_is_latin else word


@cache
def _look_alikes() -> dict[int, str]:
    """From Unicode's list of confusables, which is loaded only once a post needs it."""
    from confusable_homoglyphs.confusables import confusables_data

    table = {
        letter: latin
        for letter, alikes in confusables_data.items()
        if _FOREIGN.fullmatch(letter)
        for alike in alikes
        if len(alike["c"]) == 1 and (latin := _unstyled(alike["c"])).isascii() and latin.isalpha()
    }
    return str.maketrans(table | _ALSO_ALIKE)
