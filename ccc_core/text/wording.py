"""A sentence in the words that a reader takes from it. Only the model sees the result."""

import re
from functools import cache, lru_cache
from importlib.resources import as_file, files

import emoji
from symspellpy import SymSpell

from ccc_core.text.disguises import DISGUISED_WORDS, undisguise

# A user's name is not the author's choice of words. One that spells out `@sshole` is no name.
_MENTION = re.compile(r"(?<![\w@/])(?:@(?!ss|\$)|/?u/)\w[\w-]{0,39}+(?:\.\w++)*+(?![*$])")
_JOINED = re.compile(r"#[A-Za-z]{4,40}\b|\b[A-Za-z]{7,40}\b")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_REPEATED_SIGN = re.compile(r"(:[\w-]+:|[^\w\s])(?:\s*+\1){3,}")
_ADDRESS = re.compile(r"(?:https?://|\bwww\.)\S+", re.IGNORECASE)
_SUSPECT = re.compile("|".join(word for word in DISGUISED_WORDS if len(word) > 2))
_ONE_LETTER_WORDS = ("a", "i", "u")
_COMMON = 10**7


def as_worded(sentence: str) -> str:
    """Without names and disguises, with joined words parted and each emoji named."""
    text = undisguise(_MENTION.sub("@user", sentence))
    if _ADDRESS.search(sentence):
        text += " (link)"
    if not text.isascii():
        text = emoji.demojize(text)
    text = _REPEATED_SIGN.sub(r"\1\1\1", text).replace("_", " ")
    return _JOINED.sub(lambda word: _parted(word[0]), text)


@lru_cache(maxsize=4096)
def _parted(joined: str) -> str:
    letters, is_hashtag = joined.removeprefix("#"), joined.startswith("#")
    if is_hashtag and len(humps := _HUMP.split(letters)) > 1:
        return " ".join(humps)
    lower = letters.lower()
    if not (is_hashtag or _SUSPECT.search(lower)) or lower in _dictionary().words:
        return joined
    words = _dictionary().word_segmentation(lower, max_edit_distance=0).corrected_string.split()
    if "i" in words[1:] or not all(word in _dictionary().words for word in words):
        return joined
    is_addressed = any(word.startswith("you") for word in words)
    is_telling = 2 * sum(word in DISGUISED_WORDS for word in words) >= len(words)
    # A name such as Dickinson falls apart too, and is left whole.
    is_meant = is_hashtag or is_addressed or (is_telling and not letters.istitle())
    return " ".join(words) if is_meant else joined


@cache
def _dictionary() -> SymSpell:
    dictionary = SymSpell(max_dictionary_edit_distance=0, prefix_length=1)
    with as_file(files("symspellpy") / "frequency_dictionary_en_82_765.txt") as path:
        dictionary.load_dictionary(path, term_index=0, count_index=1, encoding="utf-8-sig")
    for word in (*DISGUISED_WORDS, *_ONE_LETTER_WORDS):
        dictionary.create_dictionary_entry(word, _COMMON)
    return dictionary
