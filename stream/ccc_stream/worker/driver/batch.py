"""The messages that an agent has in hand, and how far it is with them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from faust.types import Message

MOST_EVENTS = 128
MOST_BYTES = 2**17


class Disowned(Exception):
    """The batch will not be committed. Whoever has its partitions next routes it again."""


class Batch:
    """Holds only the messages that the agent has read from it. The rest wait for the next."""

    def __init__(self, first: Message, next_if_waiting: Callable[[], Message | None]) -> None:
        self.messages = [first]
        self.progressed_at = time.monotonic()
        self.void = False
        self.sending = False
        self.has_more = False
        """Some of it is still being scored, and waits for a later round."""
        self._next_if_waiting = next_if_waiting
        self._read = self._bytes = 0
        self._is_recalled = False

    def __iter__(self) -> Iterator[Message]:
        """Goes on from where the last reading stopped, with whatever has arrived by now."""
        while self._read < len(self.messages) or self._takes_another():
            message = self.messages[self._read]
            self._read += 1
            self._bytes += len(message.value or b"")
            yield message

    def _takes_another(self) -> bool:
        is_full = len(self.messages) == MOST_EVENTS or self._bytes >= MOST_BYTES
        if is_full or self.void or not (message := self._next_if_waiting()):
            return False
        self.messages.append(message)
        return True

    def carry_on(self) -> None:
        """Notes progress for the health check, or raises `Disowned`. Any thread may call it."""
        if self.void:
            raise Disowned
        self.progressed_at = time.monotonic()

    def start_sending(self) -> None:
        """From here a rebalance waits, so that no record trails the next owner's."""
        self.carry_on()
        self.sending = True

    @contextmanager
    def in_a_round(self) -> Iterator[None]:
        self.start_sending()
        try:
            yield
        finally:
            self.sending = False
            self.void |= self._is_recalled and self.has_more

    def recall(self) -> None:
        """A round that is on its way is seen through. If it is the last, the batch is done."""
        self._is_recalled = True
        self.void |= not self.sending
