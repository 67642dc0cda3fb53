"""Copies of posts in Latin letters, as people type them who lack their own keyboard."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from anyascii import anyascii

from ccc_export.data.example import Example, draw

_CONSONANT = "[\u0915-\u0939\u0958-\u095f]\u093c?+"
_VOWEL = "[a\u0904-\u0914\u093e-\u094c][\u0901\u0902]?"
# Devanagari does not write the a that follows a consonant, and Hindi drops it between syllables.
_UNWRITTEN_A = re.compile(f"({_CONSONANT})(?=[\u0901\u0902\u0904-\u0939\u0958-\u095f])")
_SILENT_A = re.compile(f"({_VOWEL}{_CONSONANT})a(?={_CONSONANT}{_VOWEL})")
# Where everyday spelling differs from a scholar's.
_EVERYDAY = str.maketrans(
    {"च": "ch", "छ": "chh", "श": "sh", "ष": "sh", "ं": "n", "ँ": "n", "।": ".", "ृ": "ri", "़": ""}
    | {"ع": "3", "ح": "7", "ق": "9", "ش": "ch", "و": "ou", "ي": "i", "ة": "a", "ا": "a", "أ": "a"}  # noqa: RUF001
    | {"х": "h", "ь": "", "ъ": "", "я": "ya", "ю": "yu", "ё": "yo"}  # noqa: RUF001
)
_OTHER_SCRIPT = re.compile("[\u0400-\u04ff\u0600-\u06ff\u0900-\u097f]+")


def romanised(text: str) -> str:
    spoken = _SILENT_A.sub(r"\1", _UNWRITTEN_A.sub(r"\1a", text))
    return _OTHER_SCRIPT.sub(lambda run: anyascii(run[0].translate(_EVERYDAY)), spoken)


def latin_copies(examples: Iterable[Example], shares: Mapping[str, float]) -> list[Example]:
    """Of that share of each language's posts, and always of the same ones."""
    return [
        replace(each, text=romanised(each.text), offending=None)
        for each in examples
        if each.language in shares
        and _OTHER_SCRIPT.search(each.text)
        and draw(f"latin {each.text}") < shares[each.language]
    ]
