"""Scores a case and applies the policy."""

from dataclasses import dataclass

from ccc_core.errors import BadRecord
from ccc_core.events import Markup
from ccc_core.join import Case
from ccc_core.markup import Post, read_post
from ccc_core.policy import Policy
from ccc_core.records import Context, Decision, fingerprint
from ccc_core.scores import Scorer, Scores


@dataclass(frozen=True)
class Assessment:
    """What our own model makes of a case."""

    case: Case
    post: Post
    scorer: Scorer
    scores: Scores
    quote_toxicity: float | None

    def decision(self, policy: Policy, toxicity: float | None = None) -> Decision:
        """`toxicity` is another scorer's, to route by in place of our own."""
        comment, context = self.case.comment, self.case.context
        second_opinion = {} if toxicity is None else {"toxicity": toxicity}
        route, reason = policy.route(
            self.scores.model_copy(update=second_opinion),
            self.scorer,
            is_reply=context.status != "root",
            quote_toxicity=self.quote_toxicity,
        )
        version = comment.version.written_at, comment.text
        return Decision(
            decision_id=fingerprint(comment.id, version, route, self.scorer.name, context.status),
            revision=self.case.revision,
            comment_id=comment.id,
            thread_id=comment.thread_id,
            parent_id=comment.parent_id,
            route=route,
            reason=reason,
            model=self.scorer.name,
            text=self.post.whole,
            metadata=comment.metadata,
            scores=self.scores,
            quote_toxicity=self.quote_toxicity,
            context=_readable(context, comment.markup),
        )


def assess(case: Case, scorer: Scorer) -> Assessment:
    """Raises `BadRecord` if this post breaks the scorer, and `CccError` if the scorer is broken."""
    try:
        post = read_post(case.comment.text, case.comment.markup)
        scores = scorer.score(post.own)
        quote_toxicity = scorer.score(post.quoted).toxicity if post.quoted else None
    except Exception as error:
        scorer.check_probes()
        # The error's own message may quote the post.
        cause = f"scoring comment {case.comment.id!r} raised {type(error).__name__}"
        raise BadRecord("scorer_failed", cause) from None
    return Assessment(case, post, scorer, scores, quote_toxicity)


def decide(case: Case, scorer: Scorer, policy: Policy) -> Decision:
    return assess(case, scorer).decision(policy)


def _readable(context: Context, markup: Markup) -> Context:
    ancestors = tuple(
        each.model_copy(update={"text": read_post(each.text or "", markup).whole})
        for each in context.ancestors
    )
    return Context(status=context.status, ancestors=ancestors)
