"""The slow half of routing: each joined case is scored, routed and written up as a decision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ccc_core.errors import BadRecord
from ccc_core.model.scores import Reading, Scorer
from ccc_core.perspective import Perspective, Question
from ccc_core.records.decisions import Decision, Withdrawal, fingerprint
from ccc_core.routing.policy import Circumstances, Policy
from ccc_core.routing.reading import Models, Passage, ThreadReading
from ccc_core.text.watchlist import words
from ccc_core.threads.case import Case
from ccc_core.threads.join import Step

Outcome = Decision | Withdrawal | BadRecord

_WORDS_OF_AN_ANSWER = 3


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
        # All are scored first, since the model drives other code out of the processor's cache.
        readings = iter([self.read(step) for step in steps if isinstance(step, Case)])
        outcomes: list[Outcome] = []
        decided = []
        for step in steps:
            if not isinstance(step, Case):
                outcomes.append(step)
            elif isinstance(reading := next(readings), BadRecord):
                outcomes.append(reading)
            else:
                decision = self.route(step, reading)
                decided.append((len(outcomes), step, reading, decision))
                outcomes.append(decision)
        if self.perspective:
            opinions = self.perspective.scores([_question(case, d) for _, case, _, d in decided])
            for (place, case, reading, decision), opinion in zip(decided, opinions, strict=True):
                if self.perspective_decides and opinion.alone is not None:
                    decision = self.route(case, reading, opinion.alone)
                outcomes[place] = decision.model_copy(update={"perspective": opinion})
        return outcomes

    def models_for(self, thread_id: str) -> Models:
        return Models(self.scorer_for_thread(thread_id), self.multilingual)

    def read(self, case: Case) -> ThreadReading | BadRecord:
        models = self.models_for(case.comment.thread_id)
        try:
            parent = Passage(case.parent, case.parent_language) if case.parent else None
            return models.read_in_thread(case.post, case.language, parent, case.comment.community)
        except Exception as error:
            models.check_probes()
            # The error's own message may quote the post.
            cause = f"scoring comment {case.comment.id!r} raised {type(error).__name__}"
            return BadRecord("scorer_failed", cause)

    def route(
        self, case: Case, reading: ThreadReading, second_opinion: float | None = None
    ) -> Decision:
        comment, (own, quote, scorer, understood) = case.comment, reading
        rules = self.policy.rules_for(comment.community)
        watched = rules.watched(case.searchable) if rules.watchlist else ()
        route, reason = rules.route(
            own.scores,
            scorer,
            is_reply=case.status != "root" or own.scores.in_context is not None,
            quote_toxicity=bare_quote(case, reading),
            given=Circumstances(
                evidence=own.evidence,
                second_opinion=second_opinion,
                cut=own.cut or bool(quote and quote.cut),
                reported=bool(comment.reports),
                watched=bool(watched),
                understood=understood,
            ),
        )
        version = comment.version.written_at, comment.text, *(comment.changed_at or ())
        reports = [comment.reports] if comment.reports else []
        return Decision(
            decision_id=fingerprint(comment.id, version, route, scorer.name, case.status, *reports),
            revision=case.revision,
            comment_id=comment.id,
            thread_id=comment.thread_id,
            parent_id=comment.parent_id,
            id_scope=comment.id_scope,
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
            spans=case.post.in_whole(own.spans),
            quote_toxicity=quote.scores.toxicity if quote else None,
            context=case.context,
        )


def bare_quote(case: Case, reading: ThreadReading) -> float | None:
    """The score of a passage that the post quotes and does not answer."""
    return reading.quote.scores.alone if reading.quote and not _answers(case, reading.own) else None


def _answers(case: Case, own: Reading) -> bool:
    """Otherwise a quote mark and a `lol` would carry any insult past the model."""
    return len(words(case.post.own)) >= _WORDS_OF_AN_ANSWER or own.evidence == "objects_to_abuse"


def _question(case: Case, decision: Decision) -> Question:
    if decision.route == "review_thread" and decision.context.ancestors:
        return Question(case.post.own, decision.context.ancestors[0].text)
    return Question(case.post.own)
