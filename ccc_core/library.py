"""Scores and routes from Python, with no broker."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from ccc_core import formats
from ccc_core.errors import BadRecord
from ccc_core.events import Markup
from ccc_core.judge import Judge
from ccc_core.markup import read_post
from ccc_core.model import OnnxScorer
from ccc_core.parsing import Format
from ccc_core.policy import Policy
from ccc_core.records import DeadLetter, Decision, RoutingRecord
from ccc_core.router import route_lines
from ccc_core.scores import Scorer, Scores
from ccc_core.standing import standing_decisions


class Router:
    """Loads a model once. It remembers nothing between calls, and threads may share it."""

    def __init__(self, scorer: Scorer | None = None, policy: Policy | None = None) -> None:
        self._scorer = scorer or OnnxScorer()
        self._judge = Judge(lambda _: self._scorer, policy or Policy())

    def score(self, text: str, markup: Markup = "plain") -> Scores:
        """Scores what the author wrote, without the passages that it quotes."""
        return self._scorer.score(read_post(text, markup).own)

    def route(
        self, events: Iterable[Mapping[str, Any]], read: Format | None = None
    ) -> dict[str, Decision]:
        """The decision that stands for each live comment, by id. Raises `BadRecord`."""
        lines = enumerate((orjson.dumps(dict(event), default=str) for event in events), start=1)
        records = route_lines(lines, self._judge, read or formats.reader())
        return standing_decisions(map(_unless_dead, records))


def _unless_dead(record: RoutingRecord | DeadLetter) -> RoutingRecord:
    if isinstance(record, DeadLetter):
        raise BadRecord(record.kind, f"event {record.offset}: {record.cause}")
    return record
