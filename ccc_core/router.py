"""Scores and routes from Python, with no broker."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson
from pydantic import BaseModel

from ccc_core import formats, limits
from ccc_core.errors import BadRecord
from ccc_core.events.event import Markup
from ccc_core.events.languages import language_code
from ccc_core.events.parsing import Format
from ccc_core.markup import read_post
from ccc_core.model import OnnxScorer
from ccc_core.model.bundle import multilingual_bundle
from ccc_core.model.deferred import DeferredScorer
from ccc_core.model.scores import Scorer, Scores
from ccc_core.records import DeadLetter, Decision, RoutingRecord
from ccc_core.routing.local import route_lines
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import Policy
from ccc_core.routing.reading import Models, with_languages
from ccc_core.standing import standing_decisions


class Router:
    """Loads a model once. It remembers nothing between calls, and threads may share it."""

    def __init__(
        self,
        scorer: Scorer | None = None,
        policy: Policy | None = None,
        multilingual: Scorer | None = None,
    ) -> None:
        """With no scorer named, the multilingual bundle joins in if it is installed."""
        if not (scorer or multilingual) and (folder := multilingual_bundle()):
            multilingual = DeferredScorer(folder)
        self._models = models = Models(scorer or OnnxScorer(), multilingual)
        rules = policy or Policy()
        self._pipeline = Pipeline(lambda _: models.main, rules, multilingual=multilingual)

    def score(
        self,
        text: str,
        markup: Markup = "plain",
        parent: str | None = None,
        language: str | None = None,
    ) -> Scores:
        """Scores what the author wrote. Its parent, and what it quotes, bear on `in_context`."""
        _as_json(text, "the text")
        _as_json(parent, "the parent")
        post = read_post(text, markup)
        above = read_post((parent or "")[: limits.ANCESTOR_CHARS], markup).as_parent
        languages = with_languages(post, above, language_code(language))
        return self._models.read_in_thread(post, *languages).own.scores

    def route(
        self, events: Iterable[Mapping[str, Any]], read: Format | None = None
    ) -> dict[str, Decision]:
        """The decision that stands for each live comment, by id. Raises `BadRecord`."""
        lines = ((place, _as_json(each, f"event {place}")) for place, each in enumerate(events, 1))
        records: list[RoutingRecord] = []
        for record in route_lines(lines, self._pipeline, read or formats.reader()):
            if isinstance(record, DeadLetter):
                raise BadRecord(record.kind, f"event {record.offset}: {record.cause}")
            records.append(record)
        return standing_decisions(records)


def _as_json(value: object, name: str) -> bytes:
    try:
        return orjson.dumps(value, default=_in_json_terms)
    except orjson.JSONEncodeError as error:
        raise BadRecord("invalid_json", f"{name}: cannot be written as JSON: {error}") from None


def _in_json_terms(value: object) -> object:
    return dict(value) if isinstance(value, Mapping | BaseModel) else str(value)
