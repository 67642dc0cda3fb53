"""How a language is named: by the first part of its BCP 47 tag, in lower case."""

import re

ENGLISH = "en"

_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_.@][\w.@-]*)?\s*", re.IGNORECASE | re.ASCII)
# Undetermined, several, none and uncoded. Twitter and Mastodon send some of these.
_NO_LANGUAGE = {"und", "mul", "zxx", "mis"}
# Former codes that are still in use, and the three-letter ones of languages that a bundle reads.
_ALIASES = {"iw": "he", "in": "id", "ji": "yi", "jw": "jv", "nb": "no"} | {
    alias: code
    for code, aliases in {
        "ar": "ara",
        "cs": "ces cze",
        "de": "deu ger",
        "en": "eng",
        "es": "spa",
        "fr": "fra fre",
        "hi": "hin",
        "id": "ind",
        "it": "ita",
        "ja": "jpn",
        "ko": "kor",
        "nl": "nld dut",
        "pl": "pol",
        "pt": "por",
        "ro": "ron rum",
        "ru": "rus",
        "sv": "swe",
        "tr": "tur",
        "uk": "ukr",
        "zh": "zho chi cmn",
    }.items()
    for alias in aliases.split()
}


def language_code(tag: object) -> str | None:
    """`pt` for `pt-BR` or `pt_BR`. What is no tag names no language, and is no error."""
    if not isinstance(tag, str) or not (match := _TAG.fullmatch(tag)):
        return None
    code = match[1].lower()
    return None if code in _NO_LANGUAGE else _ALIASES.get(code, code)
