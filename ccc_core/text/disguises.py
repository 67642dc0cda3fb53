"""Undoes the spellings that hide a word from a model but not from a reader.

Only the model and the watchlist see the result. Records keep the text as it was written.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files

from ccc_core.text.letters import plain_letters

_ADDRESS = re.compile(r"(?:https?://|\bwww\.)[!#-;=?-~]++", re.IGNORECASE)
_SPELT_OUT = re.compile(
    r"(?<![\w'’@$])[a-z0-9@$](\. |[ .*_/,·|+~-])[a-z0-9@$](?:\1[a-z0-9@$](?![^\W_]|['’]))+",
    re.IGNORECASE,
)
_PART, _JOINT = r"(?:[^\W_]|[@$])", r"[!*#._|-]{1,4}+"
# Letters alone, and none three times in a row. Most words are such, and never reach Python.
_ORDINARY = rf"(?:([a-z])(?!\1\1))++(?!{_PART}|\*|{_JOINT}{_PART})"
_ODD_WORD = re.compile(
    rf"(?<!{_PART})(?!{_ORDINARY}){_PART}++(?:{_JOINT}{_PART}++)*+\**+", re.IGNORECASE
)
_REPEATS = re.compile(r"(.)\1+")
_DIGITS_WITHIN = re.compile(r"[a-z][013457]{1,2}[a-z]")
_LONGEST_WORD = 40

_LEET = str.maketrans("013457@$!|", "oieastasii", "._-")
_MASKS = "*#"


def _skeleton(word: str) -> str:
    """What a word's disguises have in common. A 1 stands for i as often as for l."""
    return _REPEATS.sub(r"\1", word.translate(_LEET).replace("l", "i"))


class Lexicon:
    """The words, in lower case, that a disguise may stand for."""

    def __init__(self, words: Iterable[str]) -> None:
        self._known = dict.fromkeys(words)
        self._by_skeleton: dict[str, list[str]] = defaultdict(list)
        self._by_outline: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in self._known:
            if len(word) > 2:
                self._by_skeleton[_skeleton(word)].append(word)
                self._by_outline[word[0], len(word)].insert(0, word)

    def undisguise(self, text: str) -> str:
        """Also leaves out pasted addresses, whose words are not the author's."""
        text = _ADDRESS.sub("", text)
        if not text.isascii():
            text = plain_letters(text)
        return _ODD_WORD.sub(self._respell, _SPELT_OUT.sub(self._close_up, text))

    def _close_up(self, match: re.Match[str]) -> str:
        """`a m o r o n` is `a moron`, and `U.S.A` is `USA`. A row of numbers stays."""
        letters = match[0].replace(match[1], "")
        if not letters.isascii() or 2 * sum(map(str.isalpha, letters)) <= len(letters):
            return match[0]
        return " ".join(self._known_words(letters.lower().translate(_LEET)) or [letters])

    def _known_words(self, letters: str) -> list[str] | None:
        """The fewest words of the lexicon that spell exactly these letters."""
        if len(letters) > _LONGEST_WORD:
            return None
        best: dict[int, list[str]] = {0: []}
        for end in range(1, len(letters) + 1):
            splits = [[*best[at], letters[at:end]] for at in best if letters[at:end] in self._known]
            if splits:
                best[end] = min(splits, key=len)
        return best.get(len(letters))

    def _respell(self, match: re.Match[str]) -> str:
        word = match[0].lower()
        if not match[0].isascii() or len(word) > _LONGEST_WORD or _is_a_code(word):
            return match[0]
        letters = word.translate(_LEET)
        if any(mask in word for mask in _MASKS):
            alike = self._by_outline.get((letters[0], len(letters)), ())
            fits = [each for each in alike if _fits(letters, each)]
        else:
            alike = self._by_skeleton.get(_skeleton(word), ())
            fits = [each for each in alike if len(each) <= len(letters)]
        if fits:
            return max(fits, key=len)
        is_leet = word.isalnum() and letters.isalpha() and _DIGITS_WITHIN.search(word)
        return letters if is_leet and len(word) > 3 else match[0]


def _is_a_code(word: str) -> bool:
    """Such as `45s`, `A55` or `3.5`: digits, with one letter at most."""
    return any(map(str.isdigit, word)) and sum(map(str.isalpha, word)) < 2


def _fits(masked: str, word: str) -> bool:
    shown = masked.rstrip(_MASKS)
    # A lone star after a word is emphasis, or a footnote.
    is_masked = len(masked) - len(shown) > 1 or not shown.isalpha()
    return is_masked and all(a == b or a in _MASKS for a, b in zip(masked, word, strict=True))


_LINES = files(__package__).joinpath("lexicon.txt").read_text(encoding="utf-8").splitlines()
DISGUISED_WORDS = dict.fromkeys(
    word for line in _LINES if not line.startswith("#") for word in line.split()
)
undisguise = Lexicon(DISGUISED_WORDS).undisguise
