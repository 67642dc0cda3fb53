"""The slow half of routing: each joined case is scored, routed and written up as a decision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ccc_core.errors import BadRecord
from ccc_core.model.scores import Reading, Scorer, Scores
from ccc_core.perspective import Perspective, Question
from ccc_core.records.decisions import Decision, PerspectiveScores, Withdrawal, fingerprint
from ccc_core.routing.policy import Circumstances, CommunityPolicy, Policy
from ccc_core.routing.reading import Models, Passage, ThreadReading
from ccc_core.rules.rule import Matches
from ccc_core.text.watchlist import words
from ccc_core.threads.case import Case
from ccc_core.threads.join import Step

Outcome = Decision | Withdrawal | BadRecord

_WORDS_OF_AN_ANSWER = 3


class Signs(NamedTuple):
    """What the rest of its thread says about a post."""

    heat: float | None = None
    heating: bool = False
    pile_on: str | None = None


class Scored(NamedTuple):
    case: Case
    reading: ThreadReading
    decision: Decision
    """As it would be with no `Signs`."""
    pipeline: "Pipeline"
    matches: Matches
    """Kept so that the rules are asked once, however often the post is routed."""

    @property
    def rules(self) -> CommunityPolicy:
        return self.pipeline.policy.for_community(self.case.comment.community)

    def given(self, signs: Signs) -> Decision:
        if signs.heating or signs.pile_on or self.rules.reads_heat:
            scores, opinion = _with_heat(self.reading, signs), self.decision.perspective
            matches = self.rules.book.with_heat(self.matches, self.case, scores)
            return self.pipeline.route(self.case, self.reading, opinion, signs, matches)
        return self.decision.model_copy(update={"scores": _with_heat(self.reading, signs)})


ScoredStep = Scored | Withdrawal | BadRecord


@dataclass(frozen=True)
class Pipeline:
    """Never reads the cache, so it can run in a thread."""

    scorer_for_thread: Callable[[str], Scorer]
    policy: Policy
    perspective: Perspective | None = None
    perspective_decides: bool = False
    multilingual: Scorer | None = None

    def decide(self, steps: Sequence[Step]) -> list[Outcome]:
        """For posts that are judged with no memory of their threads, and so have no `Signs`."""
        return [each.decision if isinstance(each, Scored) else each for each in self.score(steps)]

    def score(self, steps: Sequence[Step]) -> list[ScoredStep]:
        """One for each step, in order. Raises `CccError` if a scorer is broken."""
        # All are read first, since the model drives other code out of the processor's cache.
        readings = iter([self.read(step) for step in steps if isinstance(step, Case)])
        scored: list[ScoredStep] = []
        for step in steps:
            if not isinstance(step, Case):
                scored.append(step)
            elif isinstance(reading := next(readings), BadRecord):
                scored.append(reading)
            else:
                book = self.policy.for_community(step.comment.community).book
                matches = book.consult(step, reading.own.scores)
                decision = self.route(step, reading, matches=matches)
                scored.append(Scored(step, reading, decision, self, matches))
        return self._with_opinions(scored, self.perspective) if self.perspective else scored

    def _with_opinions(self, steps: list[ScoredStep], asked: Perspective) -> list[ScoredStep]:
        posts = [each for each in steps if isinstance(each, Scored)]
        opinions = iter(asked.scores([_question(each.case, each.decision) for each in posts]))

        def heard(post: Scored) -> Scored:
            decision = self.route(post.case, post.reading, next(opinions), matches=post.matches)
            return post._replace(decision=decision)

        return [heard(each) if isinstance(each, Scored) else each for each in steps]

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
        self,
        case: Case,
        reading: ThreadReading,
        opinion: PerspectiveScores | None = None,
        signs: Signs = Signs(),  # noqa: B008
        matches: Matches | None = None,
    ) -> Decision:
        comment, own, quote, scorer = case.comment, reading.own, reading.quote, reading.scorer
        rules = self.policy.for_community(comment.community)
        watched = rules.watched(case.searchable) if rules.watchlist else ()
        scores, quoted = _with_heat(reading, signs), bare_quote(case, reading)
        given = Circumstances(
            evidence=own.evidence,
            second_opinion=opinion.alone if opinion and self.perspective_decides else None,
            cut=own.cut or bool(quote and quote.cut),
            appealed=bool(comment.appeals),
            reported=bool(comment.reports),
            requested=comment.requested,
            watched=bool(watched),
            understood=reading.understood,
            piles_on=signs.pile_on is not None,
            heating=signs.heating,
            matches=rules.book.consult(case, scores) if matches is None else matches,
            quote=quote.scores if quote and quoted is not None else None,
        )
        is_reply = case.status != "root" or scores.in_context is not None
        route, reason = rules.route(
            scores, scorer, is_reply=is_reply, quote_toxicity=quoted, given=given
        )
        rule = rules.rule_behind(route, scores, given)
        pile_on = None if route == "allow" else signs.pile_on
        version = comment.version.written_at, comment.text, *(comment.changed_at or ())
        causes = comment.reports, *comment.appeals[-1:], comment.requested, pile_on
        return Decision(
            decision_id=fingerprint(
                comment.id, version, route, scorer.name, case.status, *filter(None, causes)
            ),
            revision=case.revision,
            comment_id=comment.id,
            thread_id=comment.thread_id,
            parent_id=comment.parent_id,
            id_scope=comment.id_scope,
            route=route,
            reason=reason,
            rule=rule.name if rule else None,
            failed_rules=given.matches.failed,
            pile_on=pile_on,
            evidence=own.evidence,
            model=scorer.name,
            models=reading.models,
            policy=self.policy.name,
            community=comment.community,
            language=case.language.code,
            understood=reading.understood,
            text=case.post.whole,
            links=case.links,
            written_at=comment.version.written_at,
            text_digest=case.text_digest,
            watchlist=watched,
            reports=comment.reports,
            report_reasons=comment.report_reasons,
            appeals=len(comment.appeals),
            appeal_reason=comment.appeal_reason,
            requested=comment.requested,
            metadata=comment.metadata,
            scores=scores,
            spans=case.post.in_whole(own.spans),
            quote_toxicity=quote.scores.toxicity if quote else None,
            perspective=opinion,
            context=case.context,
        )


def _with_heat(reading: ThreadReading, signs: Signs) -> Scores:
    scores = reading.own.scores
    return scores if signs.heat is None else scores.model_copy(update={"heat": signs.heat})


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
