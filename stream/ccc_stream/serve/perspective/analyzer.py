"""`comments:analyze` and `comments:suggestscore`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ccc_core import limits
from ccc_core.events.languages import language_code
from ccc_core.markup import Post, read_post
from ccc_core.model.scores import Reading, Scorer
from ccc_core.rollout.lineup import Lineup
from ccc_core.routing.reading import Models, Passage, with_languages
from ccc_core.text.language import Language, in_thread, language_of
from ccc_core.text.spans import Span, sentences, utf16_length
from ccc_stream.scoring_pool import ScoringPool
from ccc_stream.serve.halves import read_in_full
from ccc_stream.serve.perspective import messages
from ccc_stream.serve.perspective.attributes import (
    IN_CONTEXT,
    Values,
    answerable,
    attribute_values,
    canonical,
)
from ccc_stream.serve.perspective.reader import empty_comment, read_analysis, read_suggestion


class _Comment(NamedTuple):
    request: messages.AnalyzeCommentRequest
    passages: list[str]
    own: Language
    detected: Language
    """In the comment, or else in its parent."""
    parent: Passage | None


class Analyzer:
    def __init__(
        self,
        lineup: Callable[[], Lineup],
        pool: ScoringPool,
        multilingual: Scorer | None = None,
        *,
        drop_unknown: bool = False,
    ) -> None:
        self._lineup, self._pool, self._multilingual = lineup, pool, multilingual
        self._drop_unknown = drop_unknown
        self._offers: dict[str, frozenset[str]] = {}

    async def analyze(self, body: bytes, _: Mapping[str, str]) -> dict[str, Any]:
        comment = await self._pool.parse(partial(_prepare, body), body)
        request, passages, own, detected, parent = comment
        lineup = self._lineup()
        live = Models(lineup.live, self._multilingual)
        hint = _hint(request.languages, detected, live)
        language = in_thread(own, [hint]) if hint else detected
        # Only the caller's choice is refused. Forums let a post through on an error, so an author
        # must not be able to cause one with a foreign sentence.
        accepted = bool(hint) or not request.languages
        offered = await self._offer(live.for_languages(language) if accepted else live.main)
        if not hint or hint.likeliest in live.main.languages:
            offered |= await self._offer(live.main)
        names = answerable(
            request,
            offered,
            has_parent=bool(parent),
            language_accepted=accepted,
            drop_unknown=self._drop_unknown,
        )
        wanted = set(map(canonical, names))
        # There is no thread to draw a canary's share by, so the text stands in for one.
        models = replace(live, main=lineup.scorer_for_thread(request.comment.text))
        if names and not wanted <= await self._offer(models.for_languages(language)):
            models = live
        above = parent if IN_CONTEXT in wanted else None

        async def score(text: str) -> Values:
            values = await self._score(models, language, above, text)
            if wanted <= values.keys():
                return values
            # The multilingual model may lack an attribute that the main one has.
            return await self._score(Models(live.main), language, above, text) | values

        scores = {}
        if names:
            summary = _highest([await score(text) for text in passages])
            spans = _spans(request)
            parts = [(s, await score(s.text) if len(spans) > 1 else summary) for s in spans]
            for name in names:
                threshold = request.requested_attributes[name].score_threshold
                if found := _from_threshold(canonical(name), threshold, summary, parts):
                    scores[name] = found
        return messages.AnalyzeCommentResponse(
            attribute_scores=scores,
            languages=[language.tag],
            detected_languages=[detected.tag] if detected.code else None,
            client_token=request.client_token,
        ).document()

    async def suggestscore(self, body: bytes, _: Mapping[str, str]) -> dict[str, Any]:
        """A suggestion is checked, counted and dropped: the server keeps no text."""
        request = await self._pool.parse(partial(read_suggestion, body), body)
        return messages.SuggestCommentScoreResponse(
            requested_languages=request.languages or None, client_token=request.client_token
        ).document()

    async def _offer(self, scorer: Scorer) -> frozenset[str]:
        """The attributes that a model has, found by asking it once."""
        if scorer.name not in self._offers:
            hello = Passage("Hello.", Language())
            values = await self._score(Models(scorer), hello.language, hello, hello.text)
            self._offers[scorer.name] = frozenset(values)
        return self._offers[scorer.name]

    async def _score(
        self, models: Models, language: Language, parent: Passage | None, text: str
    ) -> Values:
        async def read(part: str) -> Values | None:
            work = partial(_read, models, Passage(part, language), parent)
            reading = await self._pool.run(work, len(part))
            return None if reading.cut else attribute_values(reading.scores)

        return _highest(await read_in_full(text, read))


def _prepare(body: bytes) -> _Comment:
    request = read_analysis(body)
    post = _post(request.comment)
    # Perspective scores all of a comment, so what it quotes counts too.
    passages = [text for text in (post.own, post.quoted) if text.strip()]
    if not passages:
        raise empty_comment()
    detected, parent = with_languages(post, _parent(request.context))
    own = language_of(post.as_parent) if parent else detected
    return _Comment(request, passages, own, detected, parent)


def _hint(requested: list[str], detected: Language, models: Models) -> Language | None:
    """Of several that a request names: the detected one, or else the first that a model reads."""
    readable = [each for each in map(_named, requested) if models.understands(each)]
    fitting = [each for each in readable if each.likeliest == detected.likeliest]
    return next(iter(fitting or readable), None)


def _named(tag: str) -> Language:
    code = language_code(tag) or tag
    return Language(code, code, romanised=tag.lower() == "hi-latn")


def _read(models: Models, post: Passage, parent: Passage | None) -> Reading:
    try:
        return models.read(post, parent)
    except Exception:
        models.check_probes()
        raise


def _post(entry: messages.TextEntry, chars: int | None = None) -> Post:
    return read_post(entry.text[:chars], "html" if entry.type == "HTML" else "plain")


def _parent(context: messages.Context) -> str | None:
    """As much of it as the stream would read."""
    entries: Sequence[messages.TextEntry | None] = context.entries[-1:]
    if pair := context.article_and_parent_comment:
        entries = pair.parent_comment, pair.article
    posts = (_post(entry, limits.ANCESTOR_CHARS) for entry in entries if entry)
    return next((post.own or post.quoted for post in posts if post.whole.strip()), None)


def _spans(request: messages.AnalyzeCommentRequest) -> list[Span]:
    text = request.comment.text
    # Cutting HTML at its full stops would cut its tags.
    if request.span_annotations and request.comment.type != "HTML":
        return sentences(text)
    return [Span(text, 0, utf16_length(text))]


def _highest(readings: Sequence[Values]) -> Values:
    return {name: max(values[name] for values in readings) for name in readings[0]}


def _from_threshold(
    name: str, threshold: float, summary: Values, parts: Iterable[tuple[Span, Values]]
) -> messages.AttributeScores | None:
    spans = [
        messages.SpanScore(begin=span.begin, end=span.end, score=messages.Score(value=values[name]))
        for span, values in parts
        if values[name] >= threshold
    ]
    whole = messages.Score(value=summary[name]) if summary[name] >= threshold else None
    if not (spans or whole):
        return None
    return messages.AttributeScores(span_scores=spans or None, summary_score=whole)
