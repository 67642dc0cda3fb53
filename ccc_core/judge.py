"""The slow half of routing: from joined cases to the records that they cause."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ccc_core.decide import decide
from ccc_core.dispatch import Dispatch, dispatch_decision, dispatch_delete
from ccc_core.errors import BadRecord
from ccc_core.join import Case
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

    def rule(self, steps: Sequence[Case | Withdrawal]) -> list[Ruling]:
        """One ruling for each step, in order."""
        return [self._rule(step) for step in steps]

    def _rule(self, step: Case | Withdrawal) -> Ruling:
        if isinstance(step, Withdrawal):
            return Ruling(dispatch_delete(step))
        try:
            decision = decide(step, self.scorer_for_thread(step.comment.thread_id), self.policy)
        except BadRecord as failure:
            return Ruling(failure=failure)
        return Ruling(dispatch_decision(decision, step.occasion, self.policy), decision)
