"""Reads all of a long text, for the protocols that cannot say that a part went unread."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")

# A model would cut most texts that are much longer, and trying them first would be wasted work.
_WHOLE_CHARS = 8_000
_OVERLAP_CHARS = 100


async def read_in_full(text: str, read: Callable[[str], Awaitable[T | None]]) -> list[T]:
    """`read` gives `None` for a text that the model cut, which is then read in halves."""
    if len(text) <= _WHOLE_CHARS and (whole := await read(text)) is not None:
        return [whole]
    middle, overlap = len(text) // 2, min(len(text) // 8, _OVERLAP_CHARS)
    first, second = await asyncio.gather(
        read_in_full(text[: middle + overlap], read), read_in_full(text[middle - overlap :], read)
    )
    return first + second
