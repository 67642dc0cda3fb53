"""The slow half of routing: each joined case is scored, routed and written up as a decision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ccc_core.errors import BadRecord
from ccc_core.model.scores import Scorer
from ccc_core.perspective import Perspective, Question
from ccc_core.records.decisions import Decision, Withdrawal, fingerprint
from ccc_core.routing.policy import Policy
from ccc_core.routing.reading import Models, Passage, ThreadReading
from ccc_core.threads.case import Case
from ccc_core.threads.join import Step

Outcome = Decision | Withdrawal | BadRecord


@dataclass(frozen=True)
class Pipeline:
    """Never reads the cache, so it can run in a thread."""

    scorer_for_thread: Callable[[str], Scorer]
    policy: Policy
    perspective: Perspective | None = None
    perspective_decides: bool = False
    multilingual: Scorer | None = None

    def decide(self, steps: Sequence[Step]) -> list[Outcome]:
        """One outcome for each step, in order. Raises `CccError` if a scorer is broken."""
        outcomes: list[Outcome] = []
        decided = []
        for step in steps:
            if not isinstance(step, Case):
                outcomes.append(step)
            elif isinstance(reading := self._score(step), BadRecord):
                outcomes.append(reading)
            else:
                decision = self._route(step, reading)
                decided.append((len(outcomes), step, reading, decision))
                outcomes.append(decision)
        if self.perspective:
            opinions = self.perspective.scores([_question(case, d) for _, case, _, d in decided])
            for (place, case, reading, decision), opinion in zip(decided, opinions, strict=True):
                if self.perspective_decides and opinion.alone is not None:
                    decision = self._route(case, reading, toxicity=opinion.alone)
                outcomes[place] = decision.model_copy(update={"perspective": opinion})
        return outcomes

    def models_for(self, thread_id: str) -> Models:
        return Models(self.scorer_for_thread(thread_id), self.multilingual)

    def _score(self, case: Case) -> ThreadReading | BadRecord:
        models = self.models_for(case.comment.thread_id)
        try:
            parent = Passage(case.parent, case.parent_language) if case.parent else None
            return models.read_in_thread(case.post, case.language, parent)
        except Exception as error:
            models.check_probes()
            # The error's own message may quote the post.
            cause = f"scoring comment {case.comment.id!r} raised {type(error).__name__}"
            return BadRecord("scorer_failed", cause)

    def _route(self, case: Case, reading: ThreadReading, **second_opinion: float) -> Decision:
        comment, (own, quote, scorer, understood) = case.comment, reading
        quote_toxicity = quote.scores.toxicity if quote else None
        rules = self.policy.rules_for(comment.community)
        route, reason = rules.route(
            own.scores.model_copy(update=second_opinion),
            scorer,
            is_reply=case.status != "root" or own.scores.in_context is not None,
            quote_toxicity=quote_toxicity,
            evidence=own.evidence,
        )
        if own.cut or (quote and quote.cut):
            route, reason = "review_post", "too_long"
        watched = rules.watched(case.post.whole)
        if route == "allow" and comment.reports:
            route, reason = "review_post" if case.status == "root" else "review_thread", "reported"
        elif route == "allow" and watched:
            route, reason = "review_post", "watchlist"
        elif route == "allow" and not understood and rules.review_unsupported_language:
            route, reason = "review_post", "unsupported_language"
        version = comment.version.written_at, comment.text, *(comment.changed_at or ())
        reports = [comment.reports] if comment.reports else []
        return Decision(
            decision_id=fingerprint(comment.id, version, route, scorer.name, case.status, *reports),
            revision=case.revision,
            comment_id=comment.id,
            thread_id=comment.thread_id,
            parent_id=comment.parent_id,
            route=route,
            reason=reason,
            evidence=own.evidence,
            model=scorer.name,
            policy=self.policy.name,
            community=comment.community,
            language=case.language.code,
            understood=understood,
            text=case.post.whole,
            links=case.links,
            written_at=comment.version.written_at,
            text_digest=case.text_digest,
            watchlist=watched,
            reports=comment.reports,
            metadata=comment.metadata,
            scores=own.scores,
            quote_toxicity=quote_toxicity,
            context=case.context,
        )


def _question(case: Case, decision: Decision) -> Question:
    if decision.route == "review_thread" and decision.context.ancestors:
        return Question(case.post.own, decision.context.ancestors[0].text)
    return Question(case.post.own)
