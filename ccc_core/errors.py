"""Failures that a user can act on. Commands print them as one line, with no traceback."""

from typing import Literal

Fault = Literal["invalid_json", "invalid_event", "over_limit", "scorer_failed", "refused_by_broker"]


class CccError(Exception):
    """The message names the cause and, where there is one, the way out."""


class BadRecord(CccError):
    """One record cannot be routed. It becomes a dead letter, and the stream goes on.

    The message reaches logs, so it never quotes a post.
    """

    def __init__(self, kind: Fault, cause: str) -> None:
        super().__init__(cause)
        self.kind: Fault = kind
