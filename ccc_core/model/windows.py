"""Cuts a text into overlapping windows of tokens, up to a cap on the work for one post."""

from typing import Any, NamedTuple

import orjson
from tokenizers import Tokenizer

from ccc_core import limits
from ccc_core.model.manifest import Windows

# About two sentences, and enough overlap that a short remark lies whole in one piece.
_PIECE, _PIECE_OVERLAP = 40, 10


class Windowed(NamedTuple):
    windows: list[list[int]]
    cut: bool
    """The middle of the text is in none of the windows."""


class WindowCutter:
    """The library's own overflow is not used: some releases drop it, and later ones lack it."""

    def __init__(self, tokenizer_json: bytes, windows: Windows) -> None:
        unbounded = orjson.loads(tokenizer_json) | {"truncation": None, "padding": None}
        tokenizer: Any = Tokenizer.from_str(orjson.dumps(unbounded).decode())
        # From tokenizers 1.0, only a compiled tokenizer encodes.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        framed, word = self._tokenizer.encode("a").ids, self._tokens("a")
        start = framed.index(word[0])
        self._opening, self._closing = framed[:start], framed[start + len(word) :]
        self._room = windows.length - len(self._opening) - len(self._closing)
        self._overlap = windows.overlap

    def cut(self, text: str) -> list[list[int]]:
        tokens = self._tokens(text)
        starts = range(0, max(1, len(tokens) - self._overlap), self._room - self._overlap)
        return [[*self._opening, *tokens[at : at + self._room], *self._closing] for at in starts]

    def windowed(self, text: str) -> Windowed:
        windows = self.cut(ends_of(text))
        if too_many := len(windows) > limits.WINDOWS:
            windows = windows[: limits.WINDOWS // 2] + windows[-limits.WINDOWS // 2 :]
        return Windowed(windows, too_many or len(text) > limits.TOKENIZED_CHARS)

    def pieces(self, window: list[int]) -> list[list[int]]:
        """One window as several short ones, or none if it is short already."""
        tokens = window[len(self._opening) : len(window) - len(self._closing)]
        if len(tokens) <= 2 * _PIECE:
            return []
        starts = range(0, len(tokens) - _PIECE_OVERLAP, _PIECE - _PIECE_OVERLAP)
        return [[*self._opening, *tokens[at : at + _PIECE], *self._closing] for at in starts]

    def _tokens(self, text: str) -> list[int]:
        # A str may hold half a surrogate pair, which the tokenizer cannot take.
        whole = text.encode(errors="replace").decode()
        return list(self._tokenizer.encode(whole, add_special_tokens=False).ids)


def ends_of(text: str) -> str:
    """A text that had to be shortened stays just over the limit, so that the cut is still seen."""
    half = limits.TOKENIZED_CHARS // 2
    return text if len(text) <= limits.TOKENIZED_CHARS else f"{text[:half]}\n{text[-half:]}"
