"""One post before two models: the record of the shadow topic."""

import time
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from ccc_core.arrivals import Arrival, Source
from ccc_core.cache import Cache
from ccc_core.decide import assess
from ccc_core.errors import BadRecord
from ccc_core.files import Line
from ccc_core.join import Case, join
from ccc_core.parsing import Format, parse_event
from ccc_core.policy import Policy
from ccc_core.records import Route
from ccc_core.scores import Scorer, Scores


class Opinion(BaseModel, frozen=True):
    model: str
    route: Route
    scores: Scores
    seconds: float


class Trial(BaseModel, frozen=True):
    """It holds no text, so a delete has nothing to erase here."""

    schema_version: Literal[1] = 1
    comment_id: str
    thread_id: str
    revision: int
    live: Opinion
    candidate: Opinion


def try_both(case: Case, live: Scorer, candidate: Scorer, policy: Policy) -> Trial:
    """Back to back and with no second opinion, so that only the model differs."""

    def opinion(scorer: Scorer) -> Opinion:
        started = time.perf_counter()
        assessment = assess(case, scorer)
        seconds = time.perf_counter() - started
        route = assessment.decision(policy).route
        return Opinion(model=scorer.name, route=route, scores=assessment.scores, seconds=seconds)

    return Trial(
        comment_id=case.comment.id,
        thread_id=case.comment.thread_id,
        revision=case.revision,
        live=opinion(live),
        candidate=opinion(candidate),
    )


def live_cases(lines: Iterable[Line], read: Format) -> tuple[list[Case], int]:
    """Each comment of a file that is not deleted, on its newest text, and how many lines fail."""
    cache, failed = Cache({}), 0
    cases: dict[str, Case] = {}
    for number, value in lines:
        try:
            event = parse_event(value, read)
        except BadRecord:
            failed += 1
            continue
        if event is None:
            continue
        source = Source(topic="-", offset=number)
        for step in join(cache, Arrival(event=event, source=source, silent=event.snapshot), number):
            if isinstance(step, Case):
                cases[step.comment.id] = step
            else:
                cases.pop(step.comment_id, None)
    return list(cases.values()), failed
