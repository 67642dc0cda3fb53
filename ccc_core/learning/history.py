"""An export's posts, each with its thread and with what the moderators made of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ccc_core.errors import BadRecord, CccError
from ccc_core.events.event import Event
from ccc_core.events.files import Line
from ccc_core.events.parsing import Format, Headers
from ccc_core.formats import single_posts
from ccc_core.formats.reading import own_site
from ccc_core.formats.spec import Document
from ccc_core.learning.labels import BadLabel, Judgement, Label, value_in
from ccc_core.learning.measures import Mask
from ccc_core.model.own_line import OwnLine
from ccc_core.records.decisions import fingerprint
from ccc_core.routing.local import join_lines
from ccc_core.threads.case import Case

_PLACE = "place"
_NAMES_SHOWN, _LONGEST_NAME = 20, 30


class Precedent(NamedTuple):
    case: Case
    judgement: Judgement | None

    @property
    def written_at(self) -> datetime | None:
        return self.case.comment.version.written_at

    @property
    def mark(self) -> int:
        """32 bits of its id and its words."""
        return int(fingerprint(self.case.comment.id, self.case.post.own)[:8], 16)

    @property
    def weight(self) -> float:
        return self.judgement.weight if self.judgement else 1


class Past(NamedTuple):
    posts: list[Precedent]
    """In the order of the file."""
    failures: list[str]
    textless: int
    """Removed posts whose text the export lacks."""
    are_verdicts: bool
    """They are the console's, which has only what was flagged or sampled."""
    deletes: int
    """Those that no decision explains."""


def learnt_by(line: OwnLine | None, posts: Sequence[Precedent]) -> Mask:
    return np.isin([each.mark for each in posts], line.learnt_from if line else [])


def read_past(lines: Iterable[Line], read: Format, label: Label) -> Past:
    labelling, failures = _Labelling(read, label), []
    cases: dict[str, Case] = {}
    for (number, _), steps in join_lines(single_posts(lines, read), labelling, own_site(read)):
        for step in steps:
            if isinstance(step, BadLabel):
                raise CccError(f"line {number}: {step}")
            if isinstance(step, BadRecord):
                failures.append(f"line {number}: {step}")
            elif isinstance(step, Case):
                cases[step.comment.id] = step
            elif step.reason != "superseded":
                cases.pop(step.comment_id, None)
    if not cases:
        raise CccError(f"the file holds no post{f'; {failures[0]}' if failures else ''}")
    judged = labelling.judgements
    posts = [Precedent(each, judged.get(each.comment.metadata[_PLACE])) for each in cases.values()]
    if label.field and not any(each.removed or not label.values for each in judged.values()):
        what = "Its values" if labelling.values else "The records' fields"
        shown = ", ".join(list(labelling.values or labelling.fields)[:_NAMES_SHOWN])
        raise CccError(f"--label {label.field} fits no post. {what} are {shown}")
    textless = sum(each.removed for at, each in judged.items() if at not in labelling.written)
    return Past(posts, failures, textless, labelling.are_verdicts, labelling.deletes)


@dataclass
class _Labelling:
    """A format that notes each post's judgement, and keeps the text that was judged."""

    read: Format
    label: Label
    judgements: dict[int, Judgement] = field(default_factory=dict)
    written: set[int] = field(default_factory=set)
    fields: dict[str, None] = field(default_factory=dict)
    values: dict[str, None] = field(default_factory=dict)
    are_verdicts: bool = False
    deletes: int = 0
    _places: dict[tuple[str | None, str], int] = field(default_factory=dict)

    def __call__(self, document: Document, headers: Headers) -> Event | None:
        event = self.read(self.label.for_reading(document), headers)
        if not event or event.action not in ("create", "edit", "restore", "delete"):
            return event
        self.fields = self.fields or dict.fromkeys(document)
        if self.label.field and len(self.values) < _NAMES_SHOWN:
            value = value_in(document, self.label.field)
            self.values |= {} if value is None else {str(value)[:_LONGEST_NAME]: None}
        self.are_verdicts |= self.label.is_verdict(document)
        place = self._places.setdefault((event.id_scope, event.id), len(self._places))
        earlier, given = self.judgements.get(place), self.label.of(document)
        if event.action == "delete":
            if not (given and given.removed):
                self.deletes += not earlier
                return None if earlier and earlier.removed else event
            self.judgements[place] = given
            return None if place in self.written else self._revived(document, headers, place)
        if given:
            self.judgements[place] = given
        return None if earlier and not given else self._marked(event, place)

    def _revived(self, document: Document, headers: Headers, place: int) -> Event | None:
        try:
            event = self.read(self.label.left_out_of(document), headers)
        except BadRecord:
            return None
        return self._marked(event, place) if event and event.text is not None else None

    def _marked(self, event: Event, place: int) -> Event:
        self.written.add(place)
        return event.model_copy(update={"metadata": event.metadata | {_PLACE: place}})
