"""Remembers the posts that were read last, since most replies answer one of them."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

Encoded = TypeVar("Encoded")

# A few kB each.
CAPACITY = 2048


class RecentPosts(Generic[Encoded]):
    """Safe to share between threads. It keeps a digest of each text, and never the text."""

    def __init__(self, encode: Callable[[str], Encoded], capacity: int = CAPACITY) -> None:
        self._encode = encode
        self._capacity = capacity
        self._posts: OrderedDict[bytes, Encoded] = OrderedDict()
        self._lock = threading.Lock()

    def encoded(self, text: str) -> Encoded:
        key = hashlib.sha256(text.encode(errors="surrogatepass")).digest()
        with self._lock:
            known = self._posts.get(key)
        post = known or self._encode(text)
        with self._lock:
            self._posts[key] = post
            self._posts.move_to_end(key)
            if len(self._posts) > self._capacity:
                self._posts.popitem(last=False)
        return post
