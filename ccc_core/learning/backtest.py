"""What a model and a policy would have done with a forum's past posts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from ccc_core.errors import BadRecord, CccError
from ccc_core.learning.history import Precedent
from ccc_core.learning.load import STEPS, Load, step_of
from ccc_core.learning.measures import Judgements, Mask
from ccc_core.records import Decision
from ccc_core.rollout.intervals import Estimate
from ccc_core.routing.pipeline import Pipeline, bare_quote
from ccc_core.routing.policy import Policy

_LARGEST_GROUPS = 20
_SHORTEST_PERIOD = timedelta(hours=1)
_CURVE = 5, 10, 20, *range(50, STEPS, 50), 980, 995, STEPS


class Routed(NamedTuple):
    precedent: Precedent
    decision: Decision
    step: int
    """The highest `abuse_threshold` of the policy's top level that flags it, or -1 if none does."""

    @property
    def is_flagged(self) -> bool:
        return self.decision.route != "allow"

    @property
    def score(self) -> float:
        return self.decision.scores.in_thread


class Share(BaseModel):
    """Figures for some of the posts. Each is null if those posts cannot give it."""

    name: str | None = None
    posts: int
    judged: int
    removed: int
    flags: int
    load: float
    """Flags a day, or in 1,000 posts if the export has no times."""
    recall: Estimate | None
    precision: Estimate | None
    auc: Estimate | None


class Point(BaseModel):
    abuse_threshold: float
    load: float
    recall: Estimate | None
    precision: Estimate | None


class Findings(BaseModel):
    model: str
    policy: str
    days: float | None
    total: Share
    by_community: list[Share]
    by_reason: list[Share]
    """Here `recall` is a share of all removed posts."""
    by_language: list[Share]
    curve: list[Point]
    for_load: Point | None
    for_recall: Point | None


def route_past(posts: Iterable[Precedent], pipeline: Pipeline) -> list[Routed]:
    """Each post is read once, and routed with the policy's line and with none."""
    lineless, found = replace(pipeline, policy=_without_line(pipeline.policy)), []
    for post in posts:
        if isinstance(reading := pipeline.read(post.case), BadRecord):
            raise CccError(str(reading))
        decision, scores = pipeline.route(post.case, reading), reading.own.scores
        if lineless.route(post.case, reading).route != "allow":
            step = STEPS
        elif lineless.policy.for_community(decision.community).abuse_threshold == 1:
            step = step_of(max(scores.highest, bare_quote(post.case, reading) or 0))
        else:
            step = -1
        found.append(Routed(post, decision, step))
    return found


def _without_line(policy: Policy) -> Policy:
    """No score reaches 1. A policy that routes on toxicity alone would give that up for a line."""
    given = policy.model_dump(exclude_unset=True) | {"abuse_threshold": 1}
    return Policy(
        **given | ({"toxicity_threshold": None} if policy.abuse_threshold is None else {})
    )


class Backtest:
    def __init__(self, routed: Sequence[Routed], name: str) -> None:
        self.routed, self._name = routed, name
        judgements = [each.precedent.judgement for each in routed]
        self._weight = np.array([each.precedent.weight for each in routed], float)
        self._past = Judgements(
            np.array([bool(each and each.removed) for each in judgements]),
            self._weight * [each is not None for each in judgements],
        )
        self._flagged = np.array([each.is_flagged for each in routed])
        self._scores = np.array([each.score for each in routed])
        self._steps = np.array([each.step for each in routed])
        self._days = _days([each.precedent for each in routed])
        self._unit = self._days or self._weight.sum() / 1000

    def findings(self, flags_a_day: float | None = None, recall: float | None = None) -> Findings:
        reasons = self._by(lambda each: each.reason if each.route != "allow" else "")
        return Findings(
            model=self._name,
            policy=self.routed[0].decision.policy or "",
            days=self._days,
            total=self._share(np.ones_like(self._flagged)),
            by_community=self._shares(lambda each: (each.community or "").casefold()),
            by_reason=[
                self._share(chosen, name).model_copy(
                    update={"recall": self._past.recall(chosen), "auc": None}
                )
                for name, chosen in reasons.items()
                if name
            ],
            by_language=self._shares(lambda each: each.language or ""),
            curve=[self._point(step) for step in _CURVE],
            for_load=None if flags_a_day is None else self._for_load(flags_a_day),
            for_recall=None if recall is None else self._for_recall(recall),
        )

    def _for_load(self, flags_a_day: float) -> Point:
        if not self._days:
            raise CccError("--flags-a-day needs posts with a created_at, over an hour at least")
        load = Load.of(self._steps.clip(0), self._weight)
        return self._point(load.nearest(flags_a_day * self._days))

    def _for_recall(self, recall: float) -> Point:
        if not self._past.removed.any():
            raise CccError("--recall needs posts that were removed; name their field with --label")
        caught = Load.of(self._steps.clip(0), self._past.weight * self._past.removed)
        return self._point(caught.highest_with(recall))

    def _point(self, step: int) -> Point:
        flagged = self._steps >= step
        return Point(
            abuse_threshold=step / STEPS,
            load=self._weight @ flagged / self._unit,
            recall=self._past.recall(flagged),
            precision=self._past.precision(flagged),
        )

    def _shares(self, key: Callable[[Decision], str]) -> list[Share]:
        return [self._share(chosen, name) for name, chosen in self._by(key).items()]

    def _by(self, key: Callable[[Decision], str]) -> dict[str | None, Mask]:
        """The largest groups, and under None all the others."""
        names = [key(each.decision) for each in self.routed]
        groups: dict[str | None, Mask] = {
            name: np.array([each == name for each in names])
            for name, _ in Counter(names).most_common(_LARGEST_GROUPS)
        }
        others = ~np.any(list(groups.values()), axis=0)
        return groups | {None: others} if others.any() else groups

    def _share(self, chosen: Mask, name: str | None = None) -> Share:
        past, flagged = self._past.among(chosen), self._flagged[chosen]
        return Share(
            name=name,
            posts=int(chosen.sum()),
            judged=int(np.count_nonzero(past.weight)),
            removed=int(past.removed.sum()),
            flags=int(flagged.sum()),
            load=self._weight[chosen] @ flagged / self._unit,
            recall=past.recall(flagged),
            precision=past.precision(flagged),
            auc=past.auc(self._scores[chosen]),
        )


def _days(posts: Sequence[Precedent]) -> float | None:
    """The export's period, judged from its middle, since one stray date would stretch it."""
    times = [each.written_at.timestamp() for each in posts if each.written_at]
    if 2 * len(times) <= len(posts):
        return None
    times.sort()
    stray = len(times) // 100
    kept = times[stray : len(times) - stray]
    period = timedelta(seconds=kept[-1] - kept[0]) * (len(times) - 1) / max(len(kept) - 1, 1)
    return period / timedelta(days=1) if period >= _SHORTEST_PERIOD else None
