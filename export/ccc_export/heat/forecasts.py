"""Lines of replies whose future is known, read as a worker would read them."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson
from pydantic import BaseModel, Field, ValidationError

from ccc_core.errors import BadRecord, CccError, explain
from ccc_core.events.event import Markup
from ccc_core.events.parsing import native
from ccc_core.model.heat import Heat, Line, Turn
from ccc_core.model.scores import Reading, Scorer
from ccc_core.routing.local import live_cases
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import Policy
from ccc_core.threads.case import Case
from ccc_export.data.example import Part, draw_part, identity
from ccc_export.data.reader import read_examples, read_rows

NATURAL = "natural"
_GONE, _RUDENESS_RULE = ("[removed]", "[deleted]"), 2
_CUTS_OF_A_CALM_THREAD = 3


class Said(NamedTuple):
    case: Case
    reading: Reading


class Forecast(NamedTuple):
    posts: Sequence[Said]
    """The last post that may be seen, and then its ancestors."""
    attack: float
    """Whether an attack follows, or the chance of that."""
    source: str
    part: Part

    @property
    def is_attack(self) -> bool:
        return self.attack >= 0.5

    def line(self, heat: Heat) -> Line:
        turns = []
        for case, reading in self.posts:
            if not (mood := heat.mood(case.post.own, reading)):
                raise CccError("heat needs a bundle of format 4")
            turns.append(Turn(mood, case.comment.author, case.comment.version.written_at))
        return turns


class _Post(BaseModel):
    id: str
    parent_id: str | None = None
    author: str | None = None
    text: str
    removed_rule: int | None = None


class _Conversation(BaseModel):
    part: Part | None = None
    derails: bool
    posts: list[_Post] = Field(min_length=2)

    @property
    def is_whole(self) -> bool:
        rules = {each.removed_rule for each in self.posts} - {None, _RUDENESS_RULE}
        return not rules and all(each.text.strip() not in _GONE for each in self.posts[:-1])


def from_conversations(
    path: Path, markup: Markup, scorer: Scorer, parts: Sequence[Part]
) -> Iterator[Forecast]:
    """The attack is hidden, and calm threads are cut to the lengths that come before attacks."""
    rows = [each for each in read_rows(path, _conversation) if each.is_whole]
    if not (lengths := [len(each.posts) - 1 for each in rows if each.derails]):
        raise CccError(f"{path} has no conversation that derails")
    for number, row in enumerate(rows):
        if (part := row.part or draw_part(row.posts[0].text)) not in parts:
            continue
        drawn = random.Random(number).choices(lengths, k=_CUTS_OF_A_CALM_THREAD)
        cuts = {len(row.posts) - 1} if row.derails else {min(n, len(row.posts)) for n in drawn}
        events = (
            dict(each, thread_id="t", markup=markup, metadata={"author": each.author})
            for each in row.posts[: max(cuts)]
        )
        said = _read(events, scorer)
        for last in (row.posts[cut - 1].id for cut in sorted(cuts)):
            if last in said:
                yield Forecast(_upward(last, said), row.derails, path.stem, part)


def from_traffic(events: Path, labels: Path, scorer: Scorer) -> Iterator[Forecast]:
    """For each labelled reply among a forum's events, the line that it answers."""
    known = {identity(each.text): each for each in read_examples(labels) if "abuse" in each.labels}
    said = _read(read_rows(events, dict), scorer)
    for case, _ in said.values():
        if (reply := known.get(identity(case.post.own))) and case.comment.parent_id in said:
            line = _upward(case.comment.parent_id, said)
            yield Forecast(line, reply.labels["abuse"], NATURAL, reply.part)


def _conversation(fields: Mapping[str, object]) -> _Conversation:
    try:
        return _Conversation.model_validate(fields)
    except ValidationError as error:
        raise ValueError(explain(error)) from None


def _read(events: Iterable[Mapping[str, object]], scorer: Scorer) -> dict[str, Said]:
    pipeline = Pipeline(lambda _: scorer, Policy())
    cases, _ = live_cases(enumerate(map(orjson.dumps, events)), native)
    readings = ((case, pipeline.read(case)) for case in cases)
    return {c.comment.id: Said(c, r.own) for c, r in readings if not isinstance(r, BadRecord)}


def _upward(comment_id: str, said: Mapping[str, Said]) -> list[Said]:
    above = (each.id for each in said[comment_id].case.ancestors)
    return [said[each] for each in (comment_id, *above) if each and each in said]
