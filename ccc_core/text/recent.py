"""Remembers what was made of the last texts, since most replies answer one of them."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

Text = TypeVar("Text", str, bytes)
Result = TypeVar("Result")

# A few kB each, at most.
CAPACITY = 2048


class Recent(Generic[Text, Result]):
    """Safe to share between threads. It keeps a digest of each text, and never the text."""

    def __init__(self, work: Callable[[Text], Result], capacity: int = CAPACITY) -> None:
        self._work: Callable[[Text], Result] = work
        self._capacity = capacity
        self._results: OrderedDict[bytes, Result] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, text: Text) -> Result:
        content = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
        key = hashlib.sha256(content).digest()
        with self._lock:
            known = self._results.get(key)
        result = self._work(text) if known is None else known
        with self._lock:
            self._results[key] = result
            self._results.move_to_end(key)
            if len(self._results) > self._capacity:
                self._results.popitem(last=False)
        return result
