"""The slow half of routing: from joined cases to the records that they cause."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ccc_core.decide import Assessment, assess
from ccc_core.dispatch import Dispatch, dispatch_decision, dispatch_delete
from ccc_core.errors import BadRecord
from ccc_core.join import Case
from ccc_core.perspective import Perspective, Question
from ccc_core.policy import Policy
from ccc_core.records import Decision, Withdrawal
from ccc_core.scores import Scorer


@dataclass(frozen=True)
class Ruling:
    dispatches: list[Dispatch] = field(default_factory=list)
    decision: Decision | None = None
    failure: BadRecord | None = None


@dataclass(frozen=True)
class Judge:
    """Never reads the cache, so it can run in a thread."""

    scorer_for_thread: Callable[[str], Scorer]
    policy: Policy
    perspective: Perspective | None = None
    perspective_decides: bool = False

    def rule(self, steps: Sequence[Case | Withdrawal]) -> list[Ruling]:
        """One ruling for each step, in order."""
        outcomes = [self._assess(step) for step in steps]
        decisions = iter(self._decide([each for each in outcomes if isinstance(each, Assessment)]))
        return [
            each if isinstance(each, Ruling) else self._ruling(next(decisions), each.case)
            for each in outcomes
        ]

    def _assess(self, step: Case | Withdrawal) -> Assessment | Ruling:
        if isinstance(step, Withdrawal):
            return Ruling(dispatch_delete(step))
        try:
            return assess(step, self.scorer_for_thread(step.comment.thread_id))
        except BadRecord as failure:
            return Ruling(failure=failure)

    def _decide(self, assessments: Sequence[Assessment]) -> list[Decision]:
        decisions = [each.decision(self.policy) for each in assessments]
        if self.perspective is None:
            return decisions
        opinions = self.perspective.scores(list(map(_question, assessments, decisions)))
        for place, opinion in enumerate(opinions):
            if self.perspective_decides and opinion.alone is not None:
                decisions[place] = assessments[place].decision(self.policy, opinion.alone)
            decisions[place] = decisions[place].model_copy(update={"perspective": opinion})
        return decisions

    def _ruling(self, decision: Decision, case: Case) -> Ruling:
        return Ruling(dispatch_decision(decision, case.occasion, self.policy), decision)


def _question(assessment: Assessment, decision: Decision) -> Question:
    if decision.route == "review_thread" and decision.context.ancestors:
        return Question(assessment.post.own, decision.context.ancestors[0].text)
    return Question(assessment.post.own)
