"""Remembers what was made of the last texts, since most replies answer one of them."""

import hashlib
import threading
from collections.abc import Callable
from typing import TypeVar

from cachetools import LRUCache, cached

Text = TypeVar("Text", str, bytes)
Result = TypeVar("Result")

# A few kB each, at most.
CAPACITY = 2048


def recent(work: Callable[[Text], Result], capacity: int = CAPACITY) -> Callable[[Text], Result]:
    """Safe to share between threads. It keeps a digest of each text, and never the text."""
    return cached(LRUCache(capacity), _digest, threading.Lock())(work)


def _digest(text: str | bytes) -> bytes:
    content = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
    return hashlib.sha256(content).digest()
